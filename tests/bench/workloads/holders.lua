-- Each of these lines comes to hold a megabyte, in objects of its own kind,
-- among garbage. It prints each line's number and what Lua counts for it.
local text = ("x"):rep(2000)
local makers = {
  function() return {} end,
  function(index) return { index } end,
  function(index) return { index, index, index } end,
  function(index) return { x = index, y = index } end,
  function(index) return { a = index, b = 1, c = 2, d = 3, e = 4 } end,
  function(index) return function() return index end end,
  function(index) return (text:sub(1, 50) .. index) end,
  function(index) return (text:sub(1, 300) .. index) end,
  function(index) return (text:sub(1, 700) .. index) end,
  function(index) return (text:sub(1, 60 + index % 1500) .. index) end,
}

local function heap()
  collectgarbage()
  collectgarbage()
  return collectgarbage "count" * 1024
end

-- Room is made first, in the list and among Lua's strings.
local kept, count = {}, 0
for index = 1, 280000 do kept[index] = index <= 70000 and "room" .. index end

for _, make in ipairs(makers) do
  local before, grown = heap(), 0
  while grown < 2 ^ 20 do
    for _ = 1, 100 + (2 ^ 20 - grown) / 1000 do
      count = count + 1
      kept[70000 + count] = make(count)
      make(-count)
    end
    grown = heap() - before
  end
  print(debug.getinfo(make, "S").linedefined, ("%.0f"):format(grown))
end
return kept
