local counts = require "support.counts"
local engines = require "support.engines"

counts.it("errors through pcall", [[
local function inner(index)                 -- calls: 4
  if index % 2 == 0 then error("even") end  -- hits: 4
  return index                              -- hits: 2
end
local function outer(index)                 -- calls: 4
  local value = inner(index)                -- hits: 4
  return value + 1                          -- hits: 2
end
for index = 1, 4 do                         -- hits: 5
  local _, result = pcall(outer, index)     -- hits: 4
  print(result)                             -- hits: 4
end
]], function(profile)
  assert.same({ error = 2 }, profile:callees(2))
  assert.same({ pcall = 4 }, profile:callees(10))
  assert.same({ print = 4 }, profile:callees(11))
end)

counts.it("errors that the VM raises in mid-function", [[
local function add(value)       -- calls: 3
  local first = 1               -- hits: 3
  local sum = first + value     -- hits: 3
  local double = sum * 2        -- hits: 1
  return double                 -- hits: 1
end
local function loop(limit)      -- calls: 2
  for _ = 1, limit do           -- hits: 4
    limit = 0                   -- hits: 2
  end
end                             -- hits: 2
print(pcall(add, 1))
print(pcall(add, nil))
print(pcall(add, {}))
print(pcall(loop, 2))
print(pcall(loop, {}))
]])

counts.it("xpcall, with its handler and traceback", [[
local function handle(message)            -- calls: 2
  return debug.traceback(message)         -- hits: 2
end
local function fail(depth)                -- calls: 6
  if depth == 0 then error("deep") end    -- hits: 6
  fail(depth - 1)                         -- hits: 4
end                                       -- hits: 1
local function dive() fail(2) end
for _ = 1, 2 do
  local _, text = xpcall(dive, handle)    -- hits: 2
  print(text)                             -- hits: 2
end
]], function(profile)
  assert.same({ print = 2 }, profile:callees(11))
end)

counts.it("nested protected calls that raise again", [[
local function inner()              -- calls: 1
  error({})                         -- hits: 1
end
local function middle()             -- calls: 1
  local _, problem = pcall(inner)   -- hits: 1
  error(problem)                    -- hits: 1
end                                 -- hits: 1
local ok = pcall(middle)            -- hits: 1
print(ok)                           -- hits: 1
]], function(profile)
  assert.same({ error = 1 }, profile:callees(6))
end)

counts.it("an error through a C callback", [[
local function refuse()                       -- calls: 3
  error("no")                                 -- hits: 3
end
for _ = 1, 3 do
  print(pcall(table.sort, { 2, 1 }, refuse))  -- hits: 3
end
]], function(profile)
  assert.same({ pcall = 3, print = 3 }, profile:callees(5))
  assert.equal(3, profile:function_named("table.sort").calls)
end)

counts.it_since("5.4", "__close at an end, a break, a return or an error", [[
local function close(_, problem)      -- calls: 4
  print("closed", problem)            -- hits: 4
end
local resource = setmetatable({}, { __close = close })
do
  local _ <close> = resource          -- hits: 1
end
while true do
  local _ <close> = resource          -- hits: 1
  break
end
local function use(fail)              -- calls: 2
  local _ <close> = resource          -- hits: 2
  if fail then error("failed") end    -- hits: 2
  return 1                            -- hits: 1
end
use(false)                            -- hits: 1
pcall(use, true)                      -- hits: 1
]])

counts.it_since("5.4", "an error inside __close", [[
local function close()            -- calls: 2
  error("from close")             -- hits: 2
end
local resource = setmetatable({}, { __close = close })
local function use()              -- calls: 1
  local _ <close> = resource      -- hits: 1
  local _ <close> = resource      -- hits: 1
end                               -- hits: 2
print(pcall(use))                 -- hits: 1
]])

describe("finalizers, which Lua hides from hooks,", function()
  local program = [[
local function finalize()
  print("finalized")
end
for _ = 1, 3 do
  local _ = setmetatable({}, { __gc = finalize })
end
collectgarbage()                          -- hits: 1
print("done")                             -- hits: 1
]]
  it("are counted under dispatch", function()
    local profile = engines.dispatch:profile(program)
    assert.equal(3, profile:line(2).hits)
    counts.check(profile)
  end)

  it("are not measured under hook, and never shown as zero", function()
    local profile = engines.hook:profile(program)
    assert.is_nil(profile:line(2).hits)
    assert.is_nil(profile:function_named("finalize").calls)
    assert.matches("__gc finalizers", profile:all_notes(), 1, true)
    assert.is_nil(profile:listing("--format", "lcov"):find "DA:2,")
    counts.check(profile)
  end)

  it("are found under hook if they were set before the start", function()
    local workspace = engines.hook:run [[
local kept = setmetatable({}, { __gc = function()
  print "finalized"
end })
require("lineprof").start { engine = "hook", out = "out" }
kept = collectgarbage() and nil
collectgarbage()
]]
    local profile = require("support.profile").load(workspace, "out")
    assert.is_nil(profile:line(2).hits)
  end)
end)
