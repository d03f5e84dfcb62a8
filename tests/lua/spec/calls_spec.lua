local counts = require "support.counts"
local engines = require "support.engines"
local versions = require "support.versions"

counts.it("direct recursion", [[
local function fibonacci(n)                     -- calls: 177
  if n < 2 then                                 -- hits: 177
    return n                                    -- hits: 89
  end
  return fibonacci(n - 1) + fibonacci(n - 2)    -- hits: 88
end
print(fibonacci(10))
]], function(profile)
  assert.same({ fibonacci = 176 }, profile:callees(5))
  assert.same({ fibonacci = 1, print = 1 }, profile:callees(7))
end)

counts.it("mutual recursion", [[
local odd
local function even(n)                -- calls: 6
  if n == 0 then return true end      -- hits: 6
  return (odd(n - 1))                 -- hits: 5
end
function odd(n)                       -- calls: 5
  if n == 0 then return false end     -- hits: 5
  return (even(n - 1))                -- hits: 5
end
print(even(10))
]], function(profile)
  assert.same({ odd = 5 }, profile:callees(4))
  assert.same({ even = 5 }, profile:callees(8))
end)

counts.it("a million tail calls", [[
local function descend(n)           -- calls: 1000001
  if n == 0 then return "end" end   -- hits: 1000001
  return descend(n - 1)             -- hits: 1000000
end
local result = descend(1000000)     -- hits: 1
print(result)                       -- hits: 1
]], function(profile)
  assert.same({}, profile:callees(3))
  assert.same({ descend = 1000001 }, profile:callees(5))
end)

counts.it("a tail call, which replaces its caller", [[
local function last()       -- calls: 2
  return 1                  -- hits: 2
end
local function first(...)   -- calls: 2
  return last(...)          -- hits: 2
end
for _ = 1, 2 do
  first()                   -- hits: 2
end
]], function(profile)
  assert.same({}, profile:callees(5))
  assert.same({ first = 2, last = 2 }, profile:callees(8))
end)

counts.it("a C function in tail position", [[
local function floor(number)    -- calls: 3
  return math.floor(number)     -- hits: 3
end
for index = 1, 3 do
  floor(index / 2)              -- hits: 3
  math.abs(index)               -- hits: 3
end
]], function(profile)
  assert.equal(3, profile:function_named("math.floor").calls)
  assert.same({ ["math.abs"] = 3 }, profile:callees(6))
end)

counts.it("callbacks from gsub", [[
local function double(letter)                 -- calls: 5
  return letter .. letter                     -- hits: 5
end
local text = ("a b c d e"):gsub("%a", double) -- hits: 1
print(text)                                   -- hits: 1
]], function(profile)
  assert.same({ ["string.gsub"] = 1 }, profile:callees(4))
end)

counts.it("callbacks from table.sort", [[
local comparisons = 0
local function before(left, right)
  comparisons = comparisons + 1
  return left < right
end
table.sort({ 5, 3, 8, 1, 9, 2, 7 }, before)   -- hits: 1
print(comparisons)                            -- hits: 1
]], function(profile)
  assert.same({ ["table.sort"] = 1 }, profile:callees(6))
  assert.equal(profile:line(3).hits, profile:function_named("before").calls)
end)

counts.it("many closures of one function", [[
local function adder(amount)    -- calls: 4
  return function(number)       -- calls: 4
    return number + amount      -- hits: 4
  end
end
for index = 1, 4 do
  print(adder(index)(1))        -- hits: 4
end
]], function(profile)
  assert.equal(4, profile:function_named("app.lua:2").calls)
end)

counts.it("iterators in Lua and in C", [[
local function step(limit, index)               -- calls: 4
  if index < limit then return index + 1 end    -- hits: 4
end                                             -- hits: 2
for index in step, 3, 0 do                      -- hits: 4
  print(index)                                  -- hits: 3
end
for key in next, { 1, 2 } do                    -- hits: 3
  print(key)                                    -- hits: 2
end
]], function(profile)
  assert.same({ step = 4 }, profile:callees(4))
  assert.same({ next = 3 }, profile:callees(7))
end)

-- A hook takes stack space, so each run reports the depth that it reached. The
-- call that overflows never starts.
engines.describe("a stack overflow", function(engine)
  it("is counted to its last frame, and the program goes on", function()
    local profile, result = engine:profile [[
local depth = 0
local function dive()
  depth = depth + 1
  dive()
end
local _, message = pcall(dive)
for _ = 1, 3 do
  math.abs(depth)               -- hits: 3
end
print(depth, message)           -- hits: 1
]]
    local depth = tonumber(result.output:match "^(%d+)\t.*stack overflow")
    assert.is_true(depth > (versions.since "5.2" and 100000 or 10000))
    assert.equal(depth, profile:line(3).hits)
    assert.equal(depth, profile:function_named("dive").calls)
    assert.same({ ["math.abs"] = 3 }, profile:callees(8))
    counts.check(profile)
  end)

  it("through C is counted too", function()
    local profile, result = engine:profile [[
local depth = 0
local function dive()
  depth = depth + 1
  string.gsub("a", "a", dive)
end
local _, message = pcall(dive)
print(depth, message)           -- hits: 1
]]
    local depth = tonumber(result.output:match "^(%d+)\t.*stack overflow")
    assert.is_true(depth > 50)
    assert.equal(depth, profile:line(3).hits)
    assert.same({ print = 1 }, profile:callees(7))
    counts.check(profile)
  end)
end)
