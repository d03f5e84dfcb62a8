-- For three minutes, keeps making chunks, closures and coroutines, at new
-- addresses and new depths, as a server does.
local text = [[
local depth = ...
local function dive(level)
  if level > 0 then return 1 + dive(level - 1) end
  local words = {}
  for index = 1, 200 do words[index] = tostring(index) end
  return coroutine.yield(#table.concat(words))
end
return dive(depth)
]]

print "ready"
io.stdout:flush()
local suspended = {}
while os.clock() < 180 do
  local task = coroutine.wrap(load(text))
  task(math.random(50))
  suspended[math.random(20000)] = task
end
print(#suspended)
