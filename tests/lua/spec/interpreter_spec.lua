-- lineprof-lua stands in for lua.
local Workspace = require "support.workspace"
local build = require "support.build"
local counts = require "support.counts"
local engines = require "support.engines"

describe("lineprof-lua", function()
  local function run_with(interpreter, arguments)
    local workspace = Workspace.new {
      ["app.lua"] = "print(#arg, arg[0], ...)",
      ["part.lua"] = "return 'a module'",
    }
    local result = workspace:run {
      input = arguments.input,
      environment = arguments.environment,
      interpreter, table.unpack(arguments),
    }
    result.errors = result.errors:gsub(interpreter:gsub("%p", "%%%0"), "lua")
    return result
  end

  local command_lines = {
    { "app.lua", "one", "-two" },
    { "-l", "part", "-e", "print(part)" },
    { "-", "argument", input = "print('piped', ...)" },
    { "-W", "-e", "warn('careful')" },
    { "-e", "error('failed')" },
    { "absent.lua" },
    { "-e", "print(set)", environment = { LUA_INIT = "set = 1" } },
    { "-E", "-e", "print(set)", environment = { LUA_INIT = "set = 1" } },
    { "-e", "print(package.path, package.cpath)" },
    { "-e", "print(require('lpeg').P'a':match'a', #require('pl.List')())" },
    { "-e", "print(unpack and 1, module and 1, bit32 and 1, math.mod and 1)" },
    { "-e", "local function f() error('deep') end return f()" },
    { "-v" },
    { "-e", "print(type(math.pow), lineprof, debug.gethook())" },
  }

  for _, arguments in ipairs(command_lines) do
    it("acts as lua does for " .. table.concat(arguments, " "), function()
      assert.same(run_with(build.stock_lua, arguments),
        run_with(build.wired_lua, arguments))
    end)
  end

  it("has the module built in", function()
    local _, result = engines.dispatch:run [[
package.path, package.cpath = "", ""
print(type(require("lineprof").start))
]]
    assert.equal("function\n", result.output)
  end)

  it("counts with no hook, and leaves the hook to the program", function()
    local profile, result = engines.dispatch:profile [[
print((debug.gethook()))
local events = 0
debug.sethook(function() events = events + 1 end, "l")
for _ = 1, 3 do     -- hits: 4
  math.abs(1)       -- hits: 3
end
debug.sethook()     -- hits: 1
print(events)
]]
    assert.equal("nil\n8\n", result.output)
    counts.check(profile)
  end)
end)
