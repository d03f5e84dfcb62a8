-- What is particular to some versions of Lua.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local counts = require "support.counts"
local engines = require "support.engines"
local versions = require "support.versions"

if not versions.since "5.2" then
  counts.it("setfenv", [[
local function read()             -- calls: 3
  return level                    -- hits: 3
end
for index = 1, 3 do
  setfenv(read, { level = index })
  print(read())                   -- hits: 3
end
]], function(profile)
    assert.same({ setfenv = 3 }, profile:callees(5))
  end)

  counts.it("the old `arg` of a function with varargs", [[
local function count(...)         -- calls: 2
  return arg.n                    -- hits: 2
end
print(count(), count(1, 2))
]])
end

if not versions.since "5.3" then
  counts.it("module", [[
local print = print
module "shapes"
function area(side)               -- calls: 2
  return side * side              -- hits: 2
end
print(area(2), _M.area(3))        -- hits: 1
]], function(profile)
    assert.same({ area = 2, print = 1 }, profile:callees(6))
  end)
end

-- Lua 5.1 reports one return, and then a tail return for each of the others.
counts.it("the returns of a chain of tail calls", [[
local function down(n)                  -- calls: 8
  if n == 0 then return math.abs(n) end -- hits: 8
  return down(n - 1)                    -- hits: 6
end
local function outer()                  -- calls: 2
  down(3)                               -- hits: 2
  math.floor(1)                         -- hits: 2
end
outer() outer()
]], function(profile)
  assert.same({ down = 8 }, profile:callees(6))
  assert.same({ ["math.floor"] = 2 }, profile:callees(7))
  assert.same({ outer = 2 }, profile:callees(9))
end)

counts.it("the handler of a failed tail call, which is not one itself", [[
local function handle() end             -- calls: 1
local function fail()                   -- calls: 1
  return absent()                       -- hits: 1
end
print(xpcall(fail, handle))
]], function(profile)
  assert.same({ handle = 1 }, profile:callees(3))
end)

counts.it_since("5.3", "integer division and bits", [[
local function divide(left, right)      -- calls: 3
  local quotient = left // right        -- hits: 3
  return quotient & 1 | left >> 1       -- hits: 2
end
print(pcall(divide, 7, 2))
print((pcall(divide, 7, 0)))
print(pcall(divide, 8.0, 2))
]])

counts.it_since("5.5", "declarations", [[
global print, pcall
global total = 0                        -- hits: 1
global function add(...values)          -- calls: 2
  for index = 1, values.n do            -- hits: 5
    total = total + values[index]       -- hits: 3
  end
end
add(1, 2) add(3)
print(total, pcall(function()
  global total = 1                      -- hits: 1
  print "never"                         -- hits: 0
end))
]], function(profile)
  assert.same({ add = 2 }, profile:callees(8))
end)

engines.describe("a line with nothing to fetch", function(engine)
  it("is not shown as one that never ran", function()
    local profile = engine:profile [[
local later, total = nil, 0
function later()
  total = total + 1
end
for _ in ipairs { 1 } do
  if total == 0 then
    later()
  end
end
]]
    for line, hits in pairs(profile:hits "app.lua") do
      assert(hits > 0, "line " .. line)
    end
  end)
end)

describe("an error in a finalizer", function()
  it("does not leave later calls to the collector", function()
    local profile = engines.dispatch:profile [[
local function after() end
local function collect()
  local _ = setmetatable({}, { __gc = error })
  _ = nil
  collectgarbage()
end
local function deeper() after() end
pcall(collect)
pcall(function() deeper() end)
]]
    assert.same({ after = 1 }, profile:callees(7))
  end)
end)

engines.describe_stock("the profile of a stock interpreter", function(engine)
  it("is named after the script, and not after an option's value", function()
    local workspace = Workspace.new { ["app.lua"] = "", ["other.lua"] = "" }
    workspace:succeed(engine:lua_with("quiet",
      { "-l", "other", "-e", "x = 1", "--", "app.lua", "other.lua" }))
    assert.same({ "app.lua.lineprof" }, workspace:list "lineprof")
    assert.equal("Lua " .. build.version,
      Profile.load(workspace, "app.lua.lineprof").runtime:sub(1, 7))
  end)
end)
