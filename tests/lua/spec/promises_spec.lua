-- What was written against, or saved by, a release works in every later one.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local json = require "dkjson"

local promises = build.source_directory .. "/tests/promises/"

-- Of app.lua, which makes 200,000 rounds. A `for` line has one hit more, and a
-- function's `end` is hit when its closure is made and if it returns there.
local rounds = 200000
local function app_hits(runs)
  local hits = {
    [2] = rounds, [3] = 1, [5] = rounds + 1, [6] = rounds, [8] = 2, [9] = 1,
    [10] = rounds + 2, [11] = rounds, [12] = 1, [13] = 1,
  }
  for line, count in pairs(hits) do hits[line] = count * runs end
  return hits
end

-- A later release may add fields, and may change or drop none.
local function assert_holds(promised, found, where)
  if type(promised) ~= "table" then
    return assert.equal(promised, found, where)
  end
  assert.equal(#promised, #assert.is_table(found, where), where)
  for key, value in pairs(promised) do
    assert_holds(value, found[key], where .. "." .. key)
  end
end

describe("a profile of format 1", function()
  for _, name in ipairs { "dispatch", "hook", "sample" } do
    it("from " .. name .. " opens with the same figures", function()
      local path = promises .. "profiles/" .. name .. "-1"
      local workspace = Workspace.new()
      local profile = Profile.load(workspace, path .. ".lineprof")
      assert_holds(json.decode(workspace:read(path .. ".json")), profile, name)
      assert.same(name == "sample" and {} or app_hits(1),
        profile:hits "/example/app.lua")
      assert.matches("coroutine.yield", profile:listing(), 1, true)
    end)
  end
end)

describe("a profile that release 1.0 saved", function()
  local saved = promises .. "1.0/profiles/"

  local function load(name)
    return Profile.load(Workspace.new(), saved .. name .. ".lineprof")
  end

  -- Beside each are that release's own JSON and folded stacks of it.
  for _, name in ipairs { "memory", "merged", "notes", "python" } do
    it("as " .. name .. " keeps its figures, also if saved anew", function()
      local profile = load(name)
      local workspace = profile.workspace
      workspace:succeed {
        build.command, "merge", "-o", "anew", profile.saved_as,
      }
      for _, found in ipairs { profile, Profile.load(workspace, "anew") } do
        assert_holds(json.decode(workspace:read(saved .. name .. ".json")),
          found, name)
        assert.equal(workspace:read(saved .. name .. ".folded"),
          found:listing("-f", "folded"))
      end
    end)
  end

  it("with memory has its allocations and instructions", function()
    local profile = load "memory"
    -- 20 tables of 5,000 rows. Each row is a table with an array.
    local row = profile:line(4, "/example/tables.lua")
    assert.equal(100000, row.hits)
    assert.is_true(row.allocations >= 200000)
    assert.equal(0, profile:hits("/example/tables.lua")[9])
    assert.same({ 20, 20 }, profile:hits "size")
    assert.matches("100,000 [^\n]* SETLIST", profile:listing("-f", "bytecode"))
  end)

  it("as a sum keeps two versions of a file apart", function()
    -- Two runs counted down from 10, and one from 30.
    local versions = load("merged"):files_named "/example/app.lua"
    assert.equal(2 * 11, Profile.hits_of(versions[1])[6])
    assert.equal(31, Profile.hits_of(versions[2])[6])
  end)

  it("with a loss still says so", function()
    assert.matches("incomplete.*deeper than max_depth", load("notes"):listing())
  end)

  it("from Python has its hits", function()
    local hits = load("python"):hits "/example/squares.py"
    assert.same({ 1001, 1000 }, { hits[5], hits[6] })
  end)

  it("is advised Lua's engines only if it is Lua's", function()
    assert.matches("record with --engine dispatch.",
      load("notes"):listing("-f", "tree"), 1, true)
    assert.not_matches("dispatch", load("python"):listing("-f", "tree"))
  end)
end)

local function run_promised(name, ...)
  local workspace = Workspace.new()
  local folder = build.command:gsub("bin/lineprof$", "tests/promises/1.0/")
  return workspace, workspace:succeed({ folder .. name, ... }).output
end

describe("the headers of release 1.0", function()
  it("have the layouts and values of today's", function()
    local _, frozen = run_promised "layout_frozen"
    assert.matches("\nLINEPROF_MEASURES_HEAP 64\n", frozen)
    assert.equal(frozen, select(2, run_promised "layout_today"))
  end)

  -- lineprof.h had 73 functions. lua.h adds 9, and its libraries lack one.
  for library, count in pairs {
    shared = 73, static = 73, stock = 81, wired = 81,
  } do
    it("declare only what the " .. library .. " library has", function()
      local _, linked = run_promised("functions_" .. library)
      assert.equal(count, tonumber(linked))
    end)
  end
end)

for _, headers in ipairs { "frozen", "today" } do
  describe("compiled against the headers: " .. headers .. ",", function()
    it("a simple host works", function()
      local profile = Profile.decode(run_promised("host_" .. headers))
      assert.same({ 3, 0 }, profile:hits "demo")
      assert.equal(630, profile:line(1, "demo").total_ns)
    end)

    for _, timing in ipairs { "thread", "signal" } do
      it("a fast host that is sampled by a " .. timing .. " works", function()
        local workspace, output = run_promised("fast_host_" .. headers, timing)
        local profile = Profile.decode(workspace, output)
        -- 1,000 quick rounds, as many in a pause, and one slow round.
        assert.same({ [1] = 1001, [3] = 1000, [4] = 1 }, profile:hits "demo")
        assert.same({ [0] = 1, [2] = 1001 }, profile:calls "demo")
        assert.is_true(profile.samples >= 20)
        assert.is_true(profile:line(4, "demo").self_ns > 0)
        assert.matches("1,000 [^\n]* QUICK",
          Profile.load(workspace, "fast.lineprof"):listing("-f", "bytecode"))
      end)
    end

    for library, engine in pairs { stock = "hook", wired = "dispatch" } do
      it("a program that embeds the " .. library .. " Lua works", function()
        local workspace, output =
          run_promised(("embedder_%s_%s"):format(library, headers), "quiet")
        local profile = Profile.decode(workspace, output)
        assert.equal(engine, profile.engine)
        -- Rounds of 1 and 100, and 10 in a pause.
        assert.equal(101, profile:hits("demo")[4])
        assert.equal(2, profile:calls("demo")[2])
        local early = Profile.load(workspace, "early.lineprof")
        assert.equal(1, early:hits("demo")[4])
      end)
    end
  end)
end

describe("written against release 1.0,", function()
  it("a host in C still works", function()
    local workspace = Workspace.new()
    local host = build.command:gsub("bin/lineprof$", "tests/promises/")
    local profile = Profile.decode(workspace,
      workspace:succeed({ host .. "promised_host" }).output)
    assert.same({ 3, 0 }, profile:hits "demo")
    local line = profile:line(1, "demo")
    assert.same({ 30, 630 }, { line.self_ns, line.total_ns })
  end)

  engines.describe("a script", function(engine)
    it("still works", function()
      local workspace, script = Workspace.new(), promises .. "script.lua"
      local result = workspace:succeed(engine:lua_with("0", { script }))
      local printed = Profile.decode(workspace, result.output)
      assert.equal(101, printed:hits(script)[6])
      assert.equal(1, Profile.load(workspace, "early.lineprof"):hits(script)[6])
      assert.is_true(workspace:has "whole.lineprof")
      assert.is_true(workspace:has "whole.txt")
    end)
  end)

  it("command lines still work", function()
    local workspace, app = Workspace.new(), promises .. "app.lua"
    workspace:succeed {
      "sh", promises .. "commands.sh", build.command:match "(.*)/", app,
    }
    assert.same(app_hits(2), Profile.load(workspace, "both"):hits(app))
    for _, name in ipairs { "three", "app.lua.lineprof" } do
      assert.same(app_hits(1), Profile.load(workspace, name):hits(app))
    end
  end)
end)
