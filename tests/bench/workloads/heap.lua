-- Fills a heap of 1 GB, says so, and works for two minutes.
-- Usage: heap.lua file|string
local kept = {}
while collectgarbage "count" < 1e6 do
  for _ = 1, 1000 do
    kept[#kept + 1] = { #kept, ("%d "):format(#kept):rep(20) }
  end
end

local function work()
  while os.clock() < 120 do end
end

-- In pieces, so that the whole text is nowhere for a search to end at.
local pieces = { "local finish_", "time = 120 while os.cl",
  "ock() < finish_", "time do end" }
if arg[1] == "string" then
  work = load(function() return table.remove(pieces, 1) end, "=gone")
end

print "ready"
io.stdout:flush()
work()
