local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local text = require "support.text"

-- Line 2 runs as often as the argument says, and line 5 only if that is 3.
local app = [[
local function step(n)
  return math.abs(n)
end
local function rare()
  return coroutine.wrap(os.time)()
end
for n = 1, tonumber(arg[1]) do step(n) end
if arg[1] == "3" then rare() end
]]

local function record(workspace, name, ...)
  workspace:succeed { build.command, "run", "-q", "-o", name, ... }
end

local function merge(workspace, ...)
  return workspace:run { build.command, "merge", "-o", "sum", ... }
end

local function assert_refused(workspace, result, ...)
  assert.equal(2, result.status)
  text.assert_contains(result.errors, ...)
  assert.same({}, workspace:list "sum")
end

engines.describe("adding up profiles", function(engine)
  local workspace

  before_each(function()
    workspace = Workspace.new { ["app.lua"] = app }
    record(workspace, "a", "--engine", engine.name, "app.lua", "100000")
    record(workspace, "b", "--engine", engine.name, "app.lua", "3")
  end)

  it("adds hits, calls and times", function()
    assert.equal(0, merge(workspace, "a", "b").status)
    local a, b = Profile.load(workspace, "a"), Profile.load(workspace, "b")
    local sum = Profile.load(workspace, "sum")
    assert.equal(100003, sum:line(2).hits)
    assert.equal(1, sum:line(5).hits)
    assert.equal(100003, sum:function_named("step").calls)
    assert.same({ ["math.abs"] = 100003 }, sum:callees(2))
    assert.equal(a.elapsed_ns + b.elapsed_ns, sum.elapsed_ns)
    assert.equal(a:line(7).total_ns + b:line(7).total_ns, sum:line(7).total_ns)
    text.assert_contains(sum:listing(), "2 runs added up")
  end)

  it("reports several files as it does their sum", function()
    merge(workspace, "a", "b")
    assert.equal(Profile.load(workspace, "sum"):listing(),
      workspace:succeed({ build.command, "report", "a", "b" }).output)
  end)

  it("can add to an earlier sum in place", function()
    merge(workspace, "a")
    assert.equal(0, merge(workspace, "sum", "b", "b").status)
    assert.equal(100006, Profile.load(workspace, "sum"):line(2).hits)
  end)

  it("keeps two texts of one file apart, and says so", function()
    workspace:write("app.lua", "-- A new first line.\n" .. app)
    record(workspace, "c", "--engine", engine.name, "app.lua", "7")
    merge(workspace, "a", "c", "b", "c")
    local sum = Profile.load(workspace, "sum")
    local versions = sum:files_named "app.lua"
    assert.equal(2, #versions)
    assert.equal(100003, Profile.hits_of(versions[1])[2])
    assert.equal(14, Profile.hits_of(versions[2])[3])
    text.assert_contains(sum:listing(), "more than one text", "app.lua#2")
  end)

  it("refuses different clocks, engines and measures", function()
    local cases = {
      { "--clock=cpu", "'c', whose clock is cpu", "'a', whose clock is wall" },
      { "--engine=sample", "whose engine is sample", engine.name },
      { "--memory", "'c', which measured", "'a', which did not" },
    }
    for _, case in ipairs(cases) do
      record(workspace, "c", "--engine", engine.name, case[1], "app.lua", "1")
      assert_refused(workspace, merge(workspace, "a", "c"), case[2], case[3])
    end
  end)
end)

describe("lineprof merge", function()
  local workspace

  before_each(function()
    workspace = Workspace.new { ["app.lua"] = app }
    record(workspace, "a", "app.lua", "3")
  end)

  it("adds a thousand files into one that is hardly larger", function()
    local names = {}
    for index = 1, 1000 do names[index] = "a" end
    assert.equal(0, merge(workspace, table.unpack(names)).status)
    assert.equal(3000, Profile.load(workspace, "sum"):line(2).hits)
    assert.is_true(#workspace:read "sum" < 2 * #workspace:read "a")
  end)

  it("writes to standard output for -", function()
    workspace:write("sum", workspace:succeed({
      build.command, "merge", "-o", "-", "a", "a" }).output)
    assert.equal(6, Profile.load(workspace, "sum"):line(2).hits)
  end)

  it("reads standard input for -, as report and diff do", function()
    local function piped(input, ...)
      return workspace:run { input = input, build.command, ... }
    end
    local saved = workspace:read "a"
    assert_refused(workspace, piped("x", "merge", "-o", "sum", "a", "-"),
      "'standard input' is not a lineprof profile")
    assert.equal(0, piped(saved, "merge", "-o", "sum", "a", "-").status)
    assert.equal(6, Profile.load(workspace, "sum"):line(2).hits)
    assert.equal(Profile.load(workspace, "a"):listing(),
      piped(saved, "report", "-").output)
    assert.matches("^Same work", piped(saved, "diff", "a", "-").output)
  end)

  it("names a bad input, and saves nothing", function()
    assert_refused(workspace, merge(workspace, "a", "app.lua"),
      "'app.lua' is not a lineprof profile")
    assert_refused(workspace, merge(workspace, "a", "gone"), "'gone'")
  end)

  it("says what is missing from its arguments", function()
    assert_refused(workspace, merge(workspace), "profiles to add")
    assert_refused(workspace, workspace:run { build.command, "merge", "a" },
      "a name for the sum")
  end)

  it("does not let a report replace any of its inputs", function()
    workspace:write("b", workspace:read "a")
    local result =
      workspace:run { build.command, "report", "-o", "b", "a", "b" }
    assert_refused(workspace, result, "would replace the input 'b'")
  end)
end)

describe("a binary report", function()
  it("goes to a file or a pipe, and not to a terminal", function()
    local workspace = Workspace.new { ["app.lua"] = app }
    record(workspace, "a", "app.lua", "3")
    local function on_a_terminal(options)
      return workspace:run { "script", "--quiet", "--return", "--command",
        '"$COMMAND" report --format pprof a a ' .. options, "/dev/null",
        environment = { COMMAND = build.command } }
    end
    local result = on_a_terminal ""
    assert.equal(2, result.status)
    text.assert_contains(result.output, "pprof format is binary", "-o")
    assert.equal(0, on_a_terminal("-o named").status)
    assert.equal(0, on_a_terminal("| cat >piped").status)
    assert.equal(workspace:read "named", workspace:read "piped")
  end)
end)
