-- A LÖVE game without a window, in which one frame of 200 stutters.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local hosts = require "support.hosts"

local files = {
  ["game/conf.lua"] = [[
function love.conf(settings)
  for name in ("window graphics audio sound joystick"):gmatch "%a+" do
    settings.modules[name] = false
  end
end
]],
  ["game/world/physics.lua"] = [[
local physics = {}
function physics.step(rounds)
  local sum = 0
  for step = 1, rounds do
    sum = sum + math.sin(step)
  end
  return sum
end
return physics
]],
  ["game/main.lua"] = [[
local physics, frame, sum = require "world.physics", 0, 0
function love.update()
  frame, sum = frame + 1, sum + physics.step(5e4)
  if frame == 150 then
    love.timer.sleep(0.4)
  elseif frame == 200 then
    print(sum) love.event.quit(3)
  end
end
]],
}

local function play(workspace, ...)
  return workspace:run {
    environment = { SDL_VIDEODRIVER = "dummy", HOME = workspace.directory },
    ...,
  }
end

describe("a LÖVE game", function()
  local workspace = Workspace.new(files)
  workspace:succeed { "sh", "-c", "cd game && zip -qr ../game.love ." }
  local plain = play(workspace, "love", "game")

  for game, folder in pairs { game = "game/", ["game.love"] = "" } do
    it("shows its source and its slow frame, from " .. game, function()
      assert.equal(3, plain.status)
      assert.same(plain, play(workspace, table.unpack(hosts.exec {
        "-q", "-o", "out", "--span", "update", "love", game,
      })))
      local profile = Profile.load(workspace, "out")
      local physics = folder .. "world/physics.lua"
      assert.equal(5, hosts.busiest_line(profile, physics))
      assert.matches("math.sin", profile:line(5, physics).text)
      assert.is_true(profile:line(5, physics).compiled_ns > 0)
      assert.same({ "love.update", 200 },
        { profile.spans[1].name, profile.spans[1].count })
      assert.matches("^love.update took [^\n]* was on %S*main.lua:5",
        profile:listing("--format", "spans"))
    end)
  end
end)
