local Profile = require "support.profile"
local Server = require "support.server"
local build = require "support.build"
local engines = require "support.engines"

-- Line 2 runs 1 time in the parent, 20 in a child and 300 in a grandchild.
local family = [[
local function work(rounds) for _ = 1, rounds do
  math.abs(1)
end end
local native = require "native"
local function in_child(name, body)
  local child = native.fork()
  if child == 0 then body() os.exit(3) end
  assert(native.wait(child) == 3)
  local file = io.open(name, "w") file:write(child) file:close()
end
work(1) native.sleep(0.05)
in_child("child", function()
  native.sleep(0.03)
  local start = os.clock() repeat until os.clock() > start + 0.05
  work(20)
  in_child("grandchild", function() work(300) end)
end)
]]

local function file_of(workspace, name)
  return "app.lua.lineprof." .. workspace:read(name)
end

engines.describe_all("a forked child", function(engine)
  it("is profiled even if it allocates nothing", function()
    local _, _, workspace = engine:profile [[
local native = require "native"
local child = native.fork()
while child == 0 and os.clock() < 0.1 do end
if child == 0 then os.exit(0) end
native.wait(child)
local file = io.open("child", "w") file:write(child) file:close()
]]
    local child = Profile.load(workspace, file_of(workspace, "child"))
    assert.is_true(child:seconds(3) > 0.03)
  end)

  it("starts from zero, with a timer and a file of its own", function()
    local parent, _, workspace = engine:profile(family)
    assert.equal(3, #workspace:list "lineprof")
    local child = Profile.load(workspace, file_of(workspace, "child"))
    assert.is_true(parent:seconds(11) > 0.025)
    assert.equal(0, parent:seconds(13))
    assert.equal(0, child:seconds(11))
    assert.is_true(child:seconds(13) > 0.015)
    assert.is_true(child:seconds(14) > 0.005)
  end)

  it("saves snapshots, and a profile when a signal ends it", function()
    local server <close> = Server.start(engine, "quiet,every=0.02", [[
local child = native.fork()
if child == 0 then reach "ready"
  while true do end
end
print(native.wait(child))
]])
    local name = file_of(server.workspace, "ready")
    server:await_file(name)
    -- On a slow machine, the first snapshots come before the first sample.
    server:await("a sample of the loop", function()
      return Profile.load(server.workspace, name):seconds(3) > 0
    end)
    server:await_handler(15)
    assert.equal("-15\n", server:end_by("TERM").output)
    assert.is_true(Profile.load(server.workspace, name):seconds(3) > 0)
  end)

  it("that only runs another program writes nothing", function()
    local _, _, workspace = engine:profile "assert(os.execute 'true')"
    assert.same({ "app.lua.lineprof" }, workspace:list "lineprof")
  end)
end)

engines.describe("a family of processes", function(engine)
  it("counts each hit once, so that a report adds up", function()
    local _, _, workspace = engine:profile(family)
    local names = { "app.lua.lineprof", file_of(workspace, "child"),
      file_of(workspace, "grandchild") }
    local elapsed_ns = 0
    for index, hits in ipairs { 1, 20, 300 } do
      local profile = Profile.load(workspace, names[index])
      assert.equal(hits, profile:line(2).hits)
      elapsed_ns = elapsed_ns + profile.elapsed_ns
    end
    local all = Profile.decode(workspace, workspace:succeed {
      build.command, "report", "--format", "json", table.unpack(names),
    }.output)
    assert.equal(321, all:line(2).hits)
    assert.equal(3, all:function_named("work").calls)
    assert.equal(2, all:function_named("native.fork").calls)
    assert.equal(elapsed_ns, all.elapsed_ns)
  end)
end)
