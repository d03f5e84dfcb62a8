local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local counts = require "support.counts"
local engines = require "support.engines"
local text = require "support.text"

engines.describe("lineprof run", function(engine)
  local function command(...)
    return { build.command, "run", "--engine", engine.name, ... }
  end

  local function check_profile(workspace, saved_as, script)
    local profile = Profile.load(workspace, saved_as)
    assert.equal(engine.name, profile.engine)
    counts.check(profile, script)
    return profile
  end

  it("saves a profile, and keeps its summary off standard output", function()
    local workspace = Workspace.new { ["app.lua"] = "print(42) -- hits: 1" }
    local result = workspace:succeed(command "app.lua")
    assert.equal("42\n", result.output)
    text.assert_contains(result.errors, "app.lua.lineprof", "lineprof report")
    check_profile(workspace, "app.lua.lineprof")
  end)

  it("obeys -o, -q, --clock and --listing", function()
    local workspace = Workspace.new { ["app.lua"] = "print(42) -- hits: 1" }
    local result = workspace:succeed(command("-q", "-o", "a, b", "--clock",
      "cpu", "--listing", "run.txt", "app.lua"))
    assert.equal("", result.errors)
    assert.same({ "a, b", "app.lua", "run.txt" }, workspace:list ".")
    assert.equal("cpu", check_profile(workspace, "a, b").clock)
    text.assert_contains(workspace:read "run.txt", "print(42)")
  end)

  it("passes on every argument after the script", function()
    local workspace = Workspace.new {
      ["app.lua"] = "print(arg[0], #arg, table.concat(arg, '|'), ...)",
    }
    local result =
      workspace:succeed(command("app.lua", "-q", "two words", "", "--help"))
    assert.equal("app.lua\t4\t-q|two words||--help\t-q\ttwo words\t\t--help\n",
      result.output)
  end)

  it("passes on standard input", function()
    local workspace = Workspace.new { ["app.lua"] = "io.write(io.read 'a')" }
    local words = command "app.lua"
    words.input = "one\n\0two"
    assert.equal(words.input, workspace:succeed(words).output)
  end)

  it("passes on the exit status", function()
    local workspace = Workspace.new { ["app.lua"] = "os.exit(42) -- hits: 1" }
    assert.equal(42, workspace:run(command "app.lua").status)
    check_profile(workspace, "app.lua.lineprof")
  end)

  it("shows errors as lua does, with no frames of its own", function()
    for _, program in ipairs { "local t = nil; t.x = 1", "not Lua at all" } do
      local workspace = Workspace.new { ["app.lua"] = program }
      local plain = workspace:run { build.stock_lua, "app.lua" }
      local profiled = workspace:run(command("-q", "app.lua"))
      assert.equal(1, profiled.status)
      assert.equal(plain.errors:match ": (app.lua:1:.*)",
        assert(profiled.errors:match ": (app.lua:1:.*)"))
    end
  end)

  it("finds a script on PATH, and ignores its #! line", function()
    local workspace = Workspace.new {
      ["tools/greet"] = "#!/no/such/lua5.1\nprint(_VERSION) -- hits: 1\n",
    }
    workspace:succeed { "chmod", "+x", "tools/greet" }
    local words = command "greet"
    words.environment = { PATH = "/absent:" .. workspace:path "tools" }
    assert.equal("Lua 5.4\n", workspace:succeed(words).output)
    check_profile(workspace, "greet.lineprof", "tools/greet")
  end)

  it("prefers a script in the current directory to one on PATH", function()
    local workspace =
      Workspace.new { greet = "print 'here'", ["tools/greet"] = "print 'far'" }
    workspace:succeed { "chmod", "+x", "tools/greet" }
    local words = command "greet"
    words.environment = { PATH = workspace:path "tools" }
    assert.equal("here\n", workspace:succeed(words).output)
  end)

  it("profiles even when LINEPROF is off", function()
    local workspace = Workspace.new { ["app.lua"] = "print(42) -- hits: 1" }
    local words = command "app.lua"
    words.environment = { LINEPROF = "0" }
    workspace:succeed(words)
    check_profile(workspace, "app.lua.lineprof")
  end)
end)

describe("lineprof run with no options", function()
  it("profiles the bundled example under dispatch", function()
    local example = build.source_directory .. "/examples/words.lua"
    local workspace = Workspace.new()
    local result = workspace:succeed { build.command, "run", example }
    local profile = Profile.load(workspace, "words.lua.lineprof")
    assert.equal("27000\tharbour\n18000\tferry\n9000\tagain\n", result.output)
    assert.equal("dispatch", profile.engine)
    assert.equal(35 * 9000, profile:function_named("is_stop_word").calls)
    text.assert_contains(text.first_screen(profile:listing()),
      "stop_words:gmatch")
  end)
end)
