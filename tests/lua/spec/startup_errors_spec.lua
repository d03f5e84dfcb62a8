-- A mistake is reported before the program runs, by name, with what to do.
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local text = require "support.text"

local function assert_refused(command, ...)
  local workspace = Workspace.new {
    ["app.lua"] = "print('ran')",
    ["folder/file"] = "",
  }
  local result = workspace:run(command)
  assert.not_equal(0, result.status)
  assert.equal("", result.output)
  assert.same({ "app.lua", "folder" }, workspace:list ".")
  text.assert_contains(result.errors, ...)
end

-- An option, its value, and what the message must mention.
local mistakes = {
  { "colck", "cpu", { "colck", "clock" } },
  { "clock", "sundial", { "sundial", "clock", "wall", "cpu" } },
  { "engine", "turbo", { "turbo", "engine", "dispatch", "hook" } },
  { "rate", "-5", { "-5", "rate", "whole number" } },
  { "out", "missing/saved", { "missing/saved", "No such file" } },
  { "out", "app.lua/saved", { "app.lua/saved", "Not a directory" } },
  { "out", "folder", { "folder", "directory" } },
  { "listing", "missing/listing", { "missing/listing", "No such file" } },
}

for _, mistake in ipairs(mistakes) do
  local name, value, words = table.unpack(mistake)
  local setting = name .. "=" .. value

  engines.describe(setting, function(engine)
    it("is refused in LINEPROF", function()
      assert_refused(engine:lua_with(setting, { "app.lua" }),
        table.unpack(words))
    end)

    it("is refused by start, which can then be tried again", function()
      local _, result = engine:run(([[
local lineprof = require "lineprof"
require("lfs").mkdir "folder"
print(pcall(lineprof.start, { %s = %q }))
lineprof.start()
lineprof.stop()
]]):format(name, value))
      assert.matches("^false\t", result.output)
      text.assert_contains(result.output, table.unpack(words))
    end)
  end)

  it(setting .. " is refused by lineprof run", function()
    local known = name ~= "colck"
    assert_refused({ build.command, "run", "--" .. name, value, "app.lua" },
      table.unpack(known and words or { name, "--help" }))
  end)
end

describe("dispatch on an unwired VM", function()
  it("is refused in LINEPROF, with the interpreter to use", function()
    assert_refused(engines.hook:lua_with("engine=dispatch", { "app.lua" }),
      "dispatch", "lineprof-lua")
  end)

  it("is refused by start", function()
    local _, result = engines.hook:run [[
print(pcall(require("lineprof").start, { engine = "dispatch" }))
]]
    assert.matches("^false\t.*dispatch.*lineprof%-lua", result.output)
  end)
end)

describe("lineprof run", function()
  it("names a script that it cannot find", function()
    assert_refused({ build.command, "run", "absent.lua" }, "absent.lua")
  end)

  it("asks for a script when given none", function()
    assert_refused({ build.command, "run" }, "script")
  end)
end)
