-- A LÖVE game that stutters once in 200 frames. docs/spans.md finds out why.
---@type {x: number, speed: number}[]
local bodies = {}
for index = 1, 10000 do bodies[index] = { x = index, speed = index % 7 } end
local frame = 0

---@return string
local function checkpoint()
  local text = ""
  for _, body in ipairs(bodies) do
    text = text .. ("%.1f,"):format(body.x)
  end
  return text
end

---@param seconds number
function love.update(seconds)
  frame = frame + 1
  for _, body in ipairs(bodies) do
    body.x = body.x + math.sin(body.x) * body.speed * seconds
  end
  if frame % 200 == 0 then print(#checkpoint() .. " bytes saved") end
  if frame == 1000 then love.event.quit() end
end
