-- A pipeline of generators, and a scheduler of many short tasks.
local scale = tonumber(arg[1]) or 1

local function numbers(limit)
  return coroutine.wrap(function()
    for number = 1, limit do
      coroutine.yield(number)
    end
  end)
end

local function without_multiples(source, divisor)
  return coroutine.wrap(function()
    for number in source do
      if number % divisor ~= 0 then coroutine.yield(number) end
    end
  end)
end

local function task(steps)
  local sum = 0
  for step = 1, steps do
    sum = sum + coroutine.yield(step)
  end
  return sum
end

local total = 0
for _ = 1, math.ceil(40 * scale) do
  for number in without_multiples(without_multiples(numbers(15000), 3), 5) do
    total = total + number
  end
  local tasks = {}
  for index = 1, 2000 do
    tasks[index] = coroutine.create(task)
  end
  for _ = 1, 11 do
    for _, thread in ipairs(tasks) do
      local _, result = coroutine.resume(thread, 10)
      total = total + result
    end
  end
end
print(total)
