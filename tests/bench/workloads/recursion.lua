-- Direct, mutual and deep recursion.
local scale = tonumber(arg[1]) or 1

local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function ackermann(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end

local is_odd

local function is_even(n)
  return n == 0 or is_odd(n - 1)
end

function is_odd(n)
  return n ~= 0 and is_even(n - 1)
end

local total = 0
for _ = 1, math.ceil(10 * scale) do
  total = total + fibonacci(26) + ackermann(2, 300)
  for n = 1, 600 do
    total = total + (is_even(n) and 1 or 0)
  end
end
print(total)
