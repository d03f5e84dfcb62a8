-- The script of embed.c, which calls `update` once a frame.
local width = 10

---@type { position: integer, speed: integer }[]
local balls = {}
for index = 1, 500 do
  balls[index] = { position = 0, speed = 1 }
end

function _G.update()
  for _, ball in ipairs(balls) do
    ball.position = ball.position + ball.speed
    if ball.position % width == 0 then
      ball.speed = -ball.speed
    end
  end
end
