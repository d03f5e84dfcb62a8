-- Tight loops over numbers and arrays, with hardly a call.
local scale = tonumber(arg[1]) or 1

local function count_primes(limit)
  local composite, count = {}, 0
  for number = 1, limit do
    composite[number] = false
  end
  for number = 2, limit do
    if not composite[number] then
      count = count + 1
      for multiple = number * number, limit, number do
        composite[multiple] = true
      end
    end
  end
  return count
end

local function count_bounded(side)
  local count = 0
  for row = 1, side do
    for column = 1, side do
      local real, imaginary = 3 * column / side - 2, 2 * row / side - 1
      local x, y, steps = 0.0, 0.0, 0
      while steps < 40 and x * x + y * y <= 4.0 do
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
        steps = steps + 1
      end
      if steps == 40 then count = count + 1 end
    end
  end
  return count
end

local total = 0
for _ = 1, math.ceil(20 * scale) do
  total = total + count_primes(200000) + count_bounded(130)
end
print(total)
