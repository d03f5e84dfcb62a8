local function square(number)
  return number * number
end
local function numbers(count)
  for index = 1, count do
    coroutine.yield({ square(index) })
  end
end
local total = 0
for box in coroutine.wrap(function() numbers(200000) end) do
  total = total + math.abs(box[1])
end
print(total)
