-- Short-lived tables, strings and closures beside a tree that stays.
local scale = tonumber(arg[1]) or 1

local function tree(depth)
  if depth == 0 then return {} end
  return { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  if not node[1] then return 1 end
  return 1 + size(node[1]) + size(node[2])
end

local lasting, total = tree(14), 0
for round = 1, math.ceil(100 * scale) do
  total = total + size(tree(12))
  local records = {}
  for index = 1, 2500 do
    local name = "item" .. index + round
    records[name] = { name = name, get = function() return index end }
  end
  for _, record in pairs(records) do
    total = total + record.get()
  end
end
print(total + size(lasting))
