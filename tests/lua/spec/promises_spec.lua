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
