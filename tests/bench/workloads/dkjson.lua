-- dkjson, in its pure Lua form, writing and reading a document.
local json = require "dkjson"
local scale = tonumber(arg[1]) or 1

local document = {}
for index = 1, 500 do
  document[index] = {
    id = index,
    name = "record \"" .. index .. "\"\n",
    weights = { index / 7, index / 11, -index },
    owner = { active = index % 2 == 0, tags = { "red", "green", "blue" } },
  }
end

local total = 0
for _ = 1, math.ceil(20 * scale) do
  total = total + #json.decode(json.encode(document, { indent = true }))
end
print(total)
