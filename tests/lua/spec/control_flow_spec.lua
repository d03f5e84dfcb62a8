local counts = require "support.counts"

counts.it("branches, comments and dead code", [[
local total = 0                 -- hits: 1
-- a comment                       hits: none
for index = 1, 5 do             -- hits: 6
  if index == 1 then            -- hits: 5
    total = total + 1           -- hits: 1
  elseif index % 2 == 0 then    -- hits: 4
    total = total + 2           -- hits: 2
  elseif index > 9 then         -- hits: 2
    total = total + 3           -- hits: 0
  else                          -- hits: none
    total = total + 4           -- hits: 2
  end
end
local function unused()         -- calls: 0
  return total                  -- hits: 0
end
print(total)                    -- hits: 1
]])

counts.it("every kind of loop", [[
local total = 0
for _ = 1, 0 do                       -- hits: 1
  total = total + 1                   -- hits: 0
end
for _ = 1.0, 0.0, -0.5 do             -- hits: 4
  total = total + 1                   -- hits: 3
end
for _, value in ipairs { 1, 2 } do    -- hits: 3
  total = total + value               -- hits: 2
end
while total < 10 do                   -- hits: 5
  total = total + 1                   -- hits: 4
end
repeat
  total = total - 1                   -- hits: 3
until total == 7                      -- hits: 3
while true do
  total = total + 1                   -- hits: 2
  if total == 9 then break end        -- hits: 2
end
print(total)
]])

counts.it("loops on one line", [[
local total = 0
for _ = 1, 4 do total = total + 1 end                 -- hits: 4, before 5.4: 5
while total < 8 do total = total + 1 end              -- hits: 5
for _ in ipairs { 1, 2, 3 } do total = total + 1 end  -- hits: 4
repeat total = total - 1 until total == 9             -- hits: 2
print(total)
]])

counts.it_since("5.2", "goto", [[
local total, round = 0, 0
::again::
round = round + 1                         -- hits: 3
for index = 1, 4 do                       -- hits: 15
  if index % 2 == 0 then goto skip end    -- hits: 12
  total = total + 1                       -- hits: 6
  ::skip::
end
if round < 3 then goto again end          -- hits: 3
total = total + 1
goto done                                 -- hits: 1, before 5.4: none
total = -1                                -- hits: 0
::done::
print(total)                              -- hits: 1
]])

counts.it("calls and conditions over several lines", [[
local function add(left, right)   -- calls: 1
  return left + right             -- hits: 1
end
local sum = add(                  -- hits: 2
  1,                              -- hits: 1
  2)                              -- hits: 1
if sum == 4                       -- hits: 1
  and sum > 0                     -- hits: 0
then
  sum = 0                         -- hits: 0
end
print(sum)
]])

counts.it("metamethods", [[
local meta = {}
function meta.__index(_, key)     -- calls: 3
  return #key                     -- hits: 3
end
function meta.__newindex()        -- calls: 3
end                               -- hits: 4
function meta.__add(_, number)    -- calls: 3
  return number                   -- hits: 3
end
function meta.__lt()              -- calls: 3
  return true                     -- hits: 3
end
function meta.__concat()          -- calls: 3
  return "joined"                 -- hits: 3
end
function meta.__call()            -- calls: 3
  return 1                        -- hits: 3
end
local object = setmetatable({}, meta)
for _ = 1, 3 do
  object.field = object.other     -- hits: 3
  local sum = object + 1          -- hits: 3
  if object < object then         -- hits: 3
    print(sum, "a" .. object)     -- hits: 3
  end
  object()                        -- hits: 3
end
]], function(profile)
  assert.same({ ["meta.__add"] = 3 }, profile:callees(22))
  assert.same({ ["meta.__call"] = 3 }, profile:callees(26))
end)

counts.it("varargs", [[
local function count(...)         -- calls: 6
  return select("#", ...)         -- hits: 6
end
local function forward(_, ...)    -- calls: 3
  local values = { ... }          -- hits: 3
  return count(...) + #values     -- hits: 3
end
local function short(...) return ... end  -- calls: 3, hits: 4
for index = 1, 3 do
  print(forward(index, 1, 2), count(), short(index))  -- hits: 3
end
]])

counts.it("two functions on one line", [[
local one, two = function() return 1 end, function() return 2 end -- hits: 6
for _ = 1, 2 do one() end
for _ = 1, 3 do two() end
]], function(profile)
  local calls = {}
  for _, row in ipairs(profile.functions) do
    if row.line == 1 then calls[#calls + 1] = row.calls end
  end
  table.sort(calls)
  assert.same({ 2, 3 }, calls)
end)
