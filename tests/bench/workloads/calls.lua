-- Small calls of every kind: methods, closures, metamethods, varargs, tail
-- calls and callbacks from C.
local scale = tonumber(arg[1]) or 1

local Vector = {}
Vector.__index = Vector

local function vector(x, y)
  return setmetatable({ x = x, y = y }, Vector)
end

function Vector:dot(other)
  return self.x * other.x + self.y * other.y
end

function Vector:length()
  return math.sqrt(self:dot(self))
end

function Vector.__lt(left, right)
  return left:dot(left) < right:dot(right)
end

local function counter()
  local count = 0
  return function(step)
    count = count + step
    return count
  end
end

local function first(value, ...)
  return value, select("#", ...)
end

local function forward(...)
  return first(...)
end

local add, unit, total = counter(), vector(1, 0), 0
for round = 1, math.ceil(40 * scale) do
  local vectors = {}
  for index = 1, 1000 do
    vectors[index] = vector(index * 7919 % 1009, round)
  end
  table.sort(vectors)
  for _ = 1, 25 do
    for _, item in ipairs(vectors) do
      total = total + item:length() + add(forward(item:dot(unit), 1, 2))
    end
  end
end
print(total)
