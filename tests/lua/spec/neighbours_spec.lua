-- On a processor that it shares, a program is mostly set aside as it reads its
-- CPU clock. That call is a thousandth of this program's work.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local hosts = require "support.hosts"

local files = { ["app.lua"] = [[
local x, seconds = 1, tonumber(...)
io.open("ready", "w"):close()
while os.clock() < seconds do
  for _ = 1, 1e5 do x = x / 3 * 3 end
end
]] }

local processor =
  Workspace.new():read("/proc/self/status"):match "Cpus_allowed_list:%s*(%d+)"

local function pinned(...) return { "taskset", "-c", processor, ... } end

local function start_rival()
  return hosts.start(Workspace.new(),
    pinned(build.stock_lua, "-e", "repeat until false"))
end

local function check_loop_has_the_time(profile)
  assert.is_true(profile:seconds(3) < profile:seconds(4) / 2,
    ("%g against %g"):format(profile:seconds(3), profile:seconds(4)))
end

describe("beside a busy process, os.clock stays cheap", function()
  it("under dispatch, on the CPU clock", function()
    local rival <close> = start_rival()
    local workspace = Workspace.new(files)
    workspace:succeed(
      pinned(build.command, "run", "-qoout", "--clock=cpu", "app.lua", "0.7"))
    check_loop_has_the_time(Profile.load(workspace, "out"))
    rival:end_by("KILL", 9)
  end)

  attach.it("under attach", function()
    local rival <close> = start_rival()
    local server <close> =
      attach.serve(files, pinned(build.stock_lua, "app.lua", "100"))
    check_loop_has_the_time(attach.record(server, attach.samples(150)))
    rival:end_by("KILL", 9)
  end)
end)
