local Profile = require "support.profile"
local Workspace = require "support.workspace"
local counts = require "support.counts"
local engines = require "support.engines"
local text = require "support.text"

local opening = [[
local function work()     -- calls: 3
  io.write("working\n")   -- hits: 3
end
for _ = 1, 3 do work() end
]]

local endings = {
  { "running off the end", 0, "" },
  { "a return", 0, "return 5" },
  { "an uncaught error", 1, "local function f() error('bad') end f()" },
  { "an uncaught error object", 1, "error({})" },
  { "an error in a coroutine", 1,
    "coroutine.wrap(function() error('bad') end)()" },
  { "os.exit", 3, "os.exit(3)" },
  { "os.exit with close", 4, "os.exit(4, true)" },
  { "os.exit in a coroutine", 5,
    "coroutine.wrap(function() os.exit(5) end)()" },
  { "os.exit with close in a coroutine", 6,
    "coroutine.wrap(function() os.exit(6, true) end)()" },
  { "os.exit in a callback", 7, "('7'):gsub('.', os.exit)" },
  { "os.exit in a last finalizer", 8,
    "kept = setmetatable({}, { __gc = function() os.exit(8) end })" },
  { "a last finalizer that prints", 0,
    "kept = setmetatable({}, { __gc = function() print('last') end })" },
}

-- Another process sends the signal, as a terminal would.
local interrupt = [[
local pid = require("native").process_id()
local sender = io.popen("sleep 0.2; kill -INT " .. pid)
]]

engines.describe("an ending", function(engine)
  for _, ending in ipairs(endings) do
    local title, status, code = table.unpack(ending)
    it(("by %s gives a profile and is unchanged"):format(title), function()
      local workspace = Workspace.new { ["app.lua"] = opening .. code }
      local plain = workspace:run(engine:lua { "app.lua" })
      local profiled = workspace:run(engine:lua_with("quiet", { "app.lua" }))
      assert.equal(status, plain.status)
      -- LuaJIT's tracebacks hold addresses.
      for _, result in ipairs { plain, profiled } do
        result.errors = result.errors:gsub("0x%x+", "")
      end
      assert.same(plain, profiled)
      counts.check(Profile.load(workspace, "app.lua.lineprof"))
    end)
  end

  local function run_interrupted(code)
    local workspace =
      Workspace.new { ["app.lua"] = opening .. interrupt .. code }
    local result = workspace:run(engine:lua_with("quiet", { "app.lua" }))
    local profile = Profile.load(workspace, "app.lua.lineprof")
    counts.check(profile)
    return result, profile
  end

  it("by Ctrl-C gives a profile and Lua's own message", function()
    local result, profile = run_interrupted "while true do math.abs(1) end"
    assert.equal(1, result.status)
    text.assert_contains(result.errors, "interrupted!", "stack traceback")
    assert.is_true(profile:line(7).hits > 0)
  end)

  it("by Ctrl-C reaches a loop that calls nothing", function()
    local result, profile = run_interrupted "while true do end"
    assert.equal(1, result.status)
    assert.is_true(profile:line(7).hits > 0)
  end)

  it("with a failed save says so, and prints the summary anyway", function()
    local workspace = Workspace.new {
      ["gone/file"] = "",
      ["app.lua"] = [[
for _ = 1, 5 do require("native").sleep(0.05) end -- the hot line
assert(os.remove("gone/file") and os.remove("gone"))
]],
    }
    local result = workspace:run(engine:lua_with("out=gone/out", { "app.lua" }))
    assert.equal(0, result.status)
    text.assert_contains(result.errors, "gone/out", "No such file", "app.lua:1")
  end)
end)
