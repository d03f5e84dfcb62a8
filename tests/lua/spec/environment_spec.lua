local Profile = require "support.profile"
local Server = require "support.server"
local Workspace = require "support.workspace"
local counts = require "support.counts"
local engines = require "support.engines"
local systems = require "support.systems"
local text = require "support.text"

local program = [[
local native = require "native"
for _ = 1, 3 do
  native.sleep(0.01)    -- hits: 3
end
print(require("lineprof").running())
]]

engines.describe("LINEPROF", function(engine)
  local function run(setting)
    local workspace = Workspace.new { ["app.lua"] = program }
    local command = engine:lua_with(setting, { "app.lua" })
    return workspace, workspace:succeed(command)
  end

  local function assert_off(setting)
    local workspace, result = run(setting)
    assert.same({ status = 0, output = "false\n", errors = "" }, result)
    assert.same({ "app.lua" }, workspace:list ".")
  end

  it("is off when unset", function()
    assert_off(nil)
  end)

  for _, setting in ipairs { "", "0", "off", "OFF", "false", "False", "nO" } do
    it(("is off when '%s'"):format(setting), function()
      assert_off(setting)
    end)
  end

  it("=1 saves beside the script and prints a summary", function()
    local workspace, result = run "1"
    assert.equal("true\n", result.output)
    assert.same({ "app.lua", "app.lua.lineprof" }, workspace:list ".")
    text.assert_contains(result.errors, "native.sleep(0.01)", engine.name,
      "app.lua.lineprof", "lineprof report")
    counts.check(Profile.load(workspace, "app.lua.lineprof"))
  end)

  it("=quiet prints nothing", function()
    local _, result = run "quiet"
    assert.equal("", result.errors)
  end)

  it("names the profile and the listing", function()
    local workspace = run [[out=a\,b,listing=run.txt]]
    assert.same({ "a,b", "app.lua", "run.txt" }, workspace:list ".")
    counts.check(Profile.load(workspace, "a,b"))
    text.assert_contains(workspace:read "run.txt", "native.sleep(0.01)",
      'local native = require "native"')
  end)

  it("sends the listing to standard error for -", function()
    local workspace, result = run "quiet,listing=-"
    assert.equal("true\n", result.output)
    assert.same({ "app.lua", "app.lua.lineprof" }, workspace:list ".")
    text.assert_contains(result.errors, 'local native = require "native"')
  end)

  it("saves in the starting directory, not the script's", function()
    local workspace = Workspace.new { ["tools/app.lua"] = program }
    workspace:succeed(engine:lua_with("1", { "tools/app.lua" }))
    counts.check(Profile.load(workspace, "app.lua.lineprof"), "tools/app.lua")
  end)

  it("works through LUA_INIT", function()
    local workspace = Workspace.new { ["app.lua"] = program }
    workspace:succeed(engine:lua {
      "app.lua",
      environment = { LINEPROF = "1", LUA_INIT = 'require "lineprof"' },
    })
    assert.same({ "app.lua.lineprof" }, workspace:list "lineprof")
    counts.check(Profile.load(workspace, "app.lua.lineprof"))
  end)

  it("works when the program requires the module itself", function()
    local workspace =
      Workspace.new { ["app.lua"] = 'require "lineprof"\n' .. program }
    workspace:succeed(
      engine:lua { "app.lua", environment = { LINEPROF = "1" } })
    counts.check(Profile.load(workspace, "app.lua.lineprof"))
  end)

  it("leaves start usable when off", function()
    local workspace = Workspace.new {
      ["app.lua"] = [[
lineprof = require "lineprof"
lineprof.start()
lineprof.stop():save("saved")   -- hits: 1
]],
    }
    workspace:succeed(engine:lua_with("off", { "app.lua" }))
    counts.check(Profile.load(workspace, "saved"))
  end)

  it("makes start an error when on", function()
    local _, result = engine:profile "print(pcall(require('lineprof').start))"
    assert.matches("^false\t.*already", result.output)
  end)

  it("gives a child process a file of its own", function()
    local workspace = Workspace.new {
      ["app.lua"] = [[
if arg[1] then
  io.write(require("native").process_id())
else
  assert(os.execute('exec "$INTERPRETER" -l lineprof app.lua child'))
end
]],
    }
    local result = workspace:succeed(engine:lua_with("quiet", {
      "app.lua",
      environment = { INTERPRETER = engine.interpreter },
    }))
    local parent = Profile.load(workspace, "app.lua.lineprof")
    local child = Profile.load(workspace, "app.lua.lineprof." .. result.output)
    assert.same({ 0, 1 }, { parent:line(2).hits, parent:line(4).hits })
    assert.same({ 1, 0 }, { child:line(2).hits, child:line(4).hits })
  end)

  it("gives one to a child that starts after its parent's end", function()
    local workspace = Workspace.new {
      ["child.lua"] = "local _",
      ["app.lua"] = [[
os.execute('(for _ in $(seq 3000); do test -e go && break; sleep 0.01; done\n'
  .. '"$INTERPRETER" -l lineprof child.lua; : >done) &')
]],
    }
    workspace:succeed(engine:lua_with("quiet,out=out", {
      "app.lua",
      environment = { INTERPRETER = engine.interpreter },
    }))
    local saved = workspace:read "out"
    workspace:write("go", "")
    setmetatable({ workspace = workspace }, Server):await_file "done"
    assert.equal(saved, workspace:read "out")
    assert.equal(1, #workspace:list "^out%.%d+$")
  end)
end)

engines.describe_all("an earlier profile", function(engine)
  local function run_again(script, setting, arguments)
    local workspace = Workspace.new {
      ["app.lua"] = script, out = "earlier", listing = "earlier",
    }
    local result = workspace:run(engine:lua_with(
      "out=out,listing=listing" .. setting, arguments or { "app.lua" }))
    return workspace, result
  end

  local function assert_stays(status, workspace, result)
    assert.equal(status, result.status)
    assert.equal("earlier", workspace:read "out")
    assert.equal("earlier", workspace:read "listing")
    text.assert_contains(result.errors, "the earlier profile stays")
  end

  local function assert_replaced(workspace, result)
    assert.equal(0, result.status)
    assert.equal(engine.name, Profile.load(workspace, "out").engine)
  end

  it("stays after a syntax error", function()
    assert_stays(1, run_again("local function f() end\nx = = 1", ""))
  end)

  it("stays when the script is missing, or none is given", function()
    assert_stays(1, run_again("", "", { "absent.lua" }))
    assert_stays(0, run_again("", "", { "-v" }))
  end)

  it("is replaced by the shortest run, from a file or not", function()
    assert_replaced(run_again("local _", ""))
    assert_replaced(run_again("", "", { "-e", "local _" }))
  end)

  it("is replaced by a run that was told to record nothing", function()
    for _, setting in ipairs { ",wrapped", ",delay=1000", ",signal=USR1" } do
      assert_replaced(run_again("local _", setting))
    end
  end)
end)

engines.describe_stock("an earlier profile, with LUA_INIT,", function(engine)
  local it_at_speed =
    systems.it_except { emulator = "starting is slow enough to be sampled" }

  it_at_speed("stays after a syntax error", function()
    local workspace = Workspace.new { ["app.lua"] = "x = = 1", out = "earlier" }
    local command = engine:lua { "app.lua" }
    command.environment.LINEPROF = "out=out,engine=" .. engine.name
    command.environment.LUA_INIT = "require 'lineprof'"
    assert.equal(1, workspace:run(command).status)
    assert.equal("earlier", workspace:read "out")
  end)

  it("is replaced by a run that paused at once", function()
    local workspace = Workspace.new { out = "earlier" }
    local command = engine:lua { "-e", "require('lineprof').pause()" }
    command.environment.LINEPROF = "out=out,engine=" .. engine.name
    workspace:succeed(command)
    assert.equal(engine.name, Profile.load(workspace, "out").engine)
  end)
end)
