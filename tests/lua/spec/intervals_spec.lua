-- One stretch of a run: --since, and the windows of the option `signal`.
local Profile = require "support.profile"
local Server = require "support.server"
local build = require "support.build"
local engines = require "support.engines"
local text = require "support.text"

local stages = [[
local lineprof = require "lineprof"
local function work(rounds) for _ = 1, rounds do
  math.abs(1)
end end
local function spin() local stop = os.clock() + 0.1
  repeat until os.clock() > stop
end
local function spin_again() local stop = os.clock() + 0.1
  repeat until os.clock() > stop
end
work(7) spin()
lineprof.snapshot():save "first.lineprof"
work(300) spin_again()
lineprof.snapshot():save "second.lineprof"
work(50000)
]]

local function since(workspace, earlier, later)
  workspace:succeed {
    build.command, "merge", "--since", earlier, "-o", "part.lineprof", later }
  return Profile.load(workspace, "part.lineprof")
end

engines.describe_all("--since", function(engine)
  it("has only what ran between two snapshots", function()
    local _, _, workspace = engine:profile(stages, "quiet,clock=cpu")
    local part = since(workspace, "first.lineprof", "second.lineprof")
    local second = Profile.load(workspace, "second.lineprof")
    assert.is_true(part.interval)
    assert.is_true(second:seconds(6) > 0)
    assert.equal(0, part:seconds(6))
    assert.equal(second:seconds(9), part:seconds(9))
    assert.equal(second:seconds(13), part:seconds(13))
    if engine.name ~= "sample" then
      assert.equal(300, part:line(3).hits)
      assert.equal(1, part:function_named("work").calls)
    end
    assert.equal(part:listing(), second:listing("--since", "first.lineprof"))
  end)
end)

describe("--since", function()
  local workspace

  setup(function()
    local _, _, other = engines.dispatch:profile "return"
    workspace = select(3, engines.dispatch:profile(stages))
    workspace:write("other.lineprof", other:read "app.lua.lineprof")
    workspace:succeed { build.command, "merge", "-o", "sum.lineprof",
      "first.lineprof", "second.lineprof" }
    since(workspace, "first.lineprof", "second.lineprof")
  end)

  for reason, names in pairs {
    ["different recordings"] = { "other", "second" },
    ["the wrong way round"] = { "second", "first" },
    ["the same snapshot"] = { "first", "first" },
    ["is a sum"] = { "first", "sum" },
    ["an interval already"] = { "part", "second" },
    ["needs one later snapshot"] = { "first", "second", "app.lua" },
  } do
    it("refuses with: " .. reason, function()
      local command = { build.command, "report", "--since" }
      for _, name in ipairs(names) do
        command[#command + 1] = name .. ".lineprof"
      end
      local result = workspace:run(command)
      assert.same({ 2, "" }, { result.status, result.output })
      text.assert_contains(result.errors, reason)
    end)
  end

  it("shows live bytes that fell as a loss, in every format", function()
    local _, _, here = engines.dispatch:profile([[
KEPT = ("x"):rep(4e6) collectgarbage()
require "lineprof".snapshot():save "first.lineprof"
KEPT = ("y"):rep(1e6) collectgarbage()
]], "quiet,live")
    local part = since(here, "first.lineprof", "app.lua.lineprof")
    assert.near(-4e6, part:line(1).live_bytes, 1e4)
    assert.near(1e6, part:line(3).live_bytes, 1e4)
    assert.matches("%+9%d%d KiB .* %-3%.8%d MiB ",
      part:listing("--format", "memory"))
    assert.matches("\n[^\n]*%-2%.8%d MiB  main chunk",
      part:listing("--format", "functions", "--sort", "live", "--all"))
    for _, format in ipairs { "tree", "bytecode", "pprof", "callgrind" } do
      assert.is_true(#part:listing("--format", format) > 0)
    end
  end)
end)

describe("diff", function()
  it("shows memory, which decides no status", function()
    local program = 'KEPT = ("x"):rep(tonumber(os.getenv "SIZE"))\n'
      .. "collectgarbage()\n"
    local workspace = require "support.workspace".new { ["app.lua"] = program }
    for _, size in ipairs { "1048576", "3145728" } do
      workspace:succeed(engines.dispatch:lua_with("quiet,live,out=" .. size,
        { "app.lua", environment = { SIZE = size } }))
    end
    local output =
      workspace:succeed { build.command, "diff", "1048576", "3145728" }.output
    assert.matches("^Same work", output)
    assert.matches("\nlive +1%.0%d MiB +3%.0%d MiB +%+[12]%.%d%d MiB", output)
    assert.matches("live bytes changed most\n[^\n]*\n"
      .. " 1.00 MiB   3.00 MiB   %+2.00 MiB  app.lua:1 ", output)
    assert.matches("allocated changed most\n[^\n]*\n[^\n]*app.lua:1 ", output)
  end)
end)

local toggled = [[
local function work(rounds) for _ = 1, rounds do
  math.abs(1)
end end
work(1) reach "ready" io.read()
work(20) reach "second" io.read()
work(300) reach "third" io.read()
work(4000)
]]

local function toggle_three_times(engine, setting)
  local server <close> = Server.start(engine, setting, toggled)
  for _, stage in ipairs { "ready", "second", "third" } do
    server:await_file(stage)
    server:toggle "USR2"
    server:go_on()
  end
  local result = server:wait()
  assert.equal(0, result.status)
  return server.workspace, result.errors
end

engines.describe_all("windows", function(engine)
  it("are saved one by one, beside the whole", function()
    local workspace, errors = toggle_three_times(engine, "signal=USR2,windows")
    assert.same({ "app.lua.lineprof", "window-1.app.lua.lineprof",
      "window-2.app.lua.lineprof" }, workspace:list "lineprof")
    local whole = Profile.load(workspace, "app.lua.lineprof")
    local first = Profile.load(workspace, "window-1.app.lua.lineprof")
    local second = Profile.load(workspace, "window-2.app.lua.lineprof")
    assert.is_true(first:seconds(5) > 0.1)
    assert.is_true(second:seconds(5) < 0.1)
    if engine.name ~= "sample" then
      assert.same({ 20, 4000, 4020 },
        { first:line(2).hits, second:line(2).hits, whole:line(2).hits })
    end
    text.assert_contains(errors, [[
lineprof: recording is on
lineprof: recording is off; saved app.lua.lineprof
lineprof: saved this window by itself as window-1.app.lua.lineprof
lineprof: recording is on
]])
  end)
end)

describe("the toggle", function()
  it("says nothing under quiet, and saves no window unasked", function()
    local workspace, errors =
      toggle_three_times(engines.dispatch, "quiet,signal=USR2")
    assert.equal("", errors)
    assert.same({ "app.lua.lineprof" }, workspace:list "lineprof")
  end)

  it("is needed for windows, and so is a file", function()
    local workspace = require "support.workspace".new { ["app.lua"] = "" }
    for setting, reason in pairs {
      windows = "needs 'signal'",
      ["windows,signal=USR2,out=/dev/null"] = "give 'out' a file's name",
    } do
      text.assert_contains(workspace:run(
        engines.dispatch:lua_with(setting, { "app.lua" })).errors, reason)
    end
  end)
end)
