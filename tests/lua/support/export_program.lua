-- The program that every export is tested on. It has what the formats find
-- hard: recursion, tail calls, coroutines, namesakes and awkward names.
local files = {}

files["app.lua"] = [[
local other = dofile "lib/caf\xe9; (1),x.lua"
local function spin(rounds)
  local sum = 0
  for index = 1, rounds * 40000 do sum = sum + index % 7 end
  return sum
end
local function fib(n)
  if n < 2 then return spin(1) + n end
  return fib(n - 1) + fib(n - 2)
end
local ping
local function pong(n)
  spin(2)
  if n > 0 then ping(n - 1) end
end
function ping(n)
  spin(1)
  pong(n)
end
local function tail(n)
  if n == 0 then return spin(8) end
  return tail(n - 1)
end
local function producer()
  while true do spin(6) coroutine.yield() end
end
local function elsewhere(thread)
  assert(coroutine.resume(thread))
end
local function never(a)
  local b = a + 1
  return b
end
local left, right = function() spin(2) end, function() spin(3) return 1 end
fib(6)
ping(4)
tail(20)
local thread = coroutine.create(producer)
assert(coroutine.resume(thread))
elsewhere(thread)
elsewhere(thread)
left() right() right()
other.spin(150000)
table.sort({ 3, 1, 2 }, function(a, b) spin(1) return a < b end)
local text = "local n = 0\nfor i = 1, 300000 do n = n + i % 3 end\nreturn n"
load(text)()
load(text .. " + 1", "=(1) odd;\nname, <b> \"q\" \xff 12")()
load(text .. " + 2", "=app.lua")()
local named = {}
named["a;b"] = function() spin(2) end
named["a_b"] = function() spin(3) end
named["new\nline"] = function() spin(2) end
named["x,y 12"] = function() spin(2) end
named["(1) <T>"] = function() spin(2) end
named["'\"$x\\\xff"] = function() spin(2) end
named["a;b"]() named["a_b"]() named["new\nline"]() named["x,y 12"]()
named["(1) <T>"]() named["'\"$x\\\xff"]()
if not never then
  print "unreached"
end
local function moved()
  coroutine.yield((coroutine.running()))
  spin(4)
end
assert(coroutine.resume(coroutine.wrap(moved)()))
KEPT = { ("x"):rep(1000):byte(1, 1000) } collectgarbage()
]]

files["lib/caf\xe9; (1),x.lua"] = [[
local function spin(rounds)
  local product = 1
  for index = 1, rounds do product = product * index % 1009 end
  return product
end
return { spin = spin }
]]

return files
