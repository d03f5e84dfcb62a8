-- usage: large.lua SIZE SHAPE
-- A program that is large in one way. Its work is in proportion to SIZE.
local size, shape = math.tointeger(arg[1]), arg[2]
local shapes = {}

-- scale.lua writes these files.
function shapes.files()
  for file = 1, 200 * size do
    local functions = dofile(("large/%d.lua"):format(file))
    for round = 1, 300 do
      for _, run in ipairs(functions) do run(round) end
    end
  end
end

function shapes.coroutines()
  local threads = {}
  for index = 1, 10000 * size do
    threads[index] = coroutine.wrap(function(sum)
      while true do
        for step = 1, 30 do sum = (sum * 31 + step) % 65521 end
        coroutine.yield()
      end
    end)
  end
  for round = 1, 20 do
    for _, resume in ipairs(threads) do resume(round) end
  end
end

local function descend(depth)
  return depth == 0 and 0 or 1 + descend(depth - 1)
end

function shapes.depth()
  for _ = 1, 100 do descend(15000 * size) end
end

function shapes.states()
  require "states"(math.ceil(0.8 * size), [[
    if os.getenv "LINEPROF" ~= "0" then require "lineprof" end
    local sum = 0
    for step = 1, 10000000 do sum = (sum * 31 + step) % 65521 end
  ]])
end

shapes[shape]()
