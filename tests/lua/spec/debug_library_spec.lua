-- Under every engine, debug.sethook and debug.gethook are Lua's own functions
-- and do what they do with no recording. That run is each test's reference.
local engines = require "support.engines"

local prelude = [[
table.unpack = table.unpack or unpack
function table.pack(...) return { n = select("#", ...), ... } end
local events = {}
local function record(event, line)
  local info = debug.getinfo(2, "Sn")
  events[#events + 1] = event .. tostring(line) .. tostring(info and info.name)
end
local function show(...)
  local words = table.pack(...)
  for index = 1, words.n do
    local word = words[index]
    words[index] = word == record and "record" or tostring(word)
  end
  print(words.n, table.concat(words, " "), table.concat(events, " "))
  events = {}
end
local function leaf(x) return x end
local function busy()
  for index = 1, 3 do
    leaf(math.abs(index))
  end
  return leaf(0)
end
]]

local programs = {
  ["gives as many results as ever"] = [[
show(debug.gethook())
show(debug.gethook(coroutine.create(busy)))
show(pcall(debug.gethook))
show(table.unpack { debug.gethook() })
local hook, mask, count = debug.gethook()
show(hook, mask, count)
show(debug.sethook())
show(debug.sethook(nil))
show(pcall(debug.sethook))
show((function() return debug.sethook() end)())
show(debug.sethook(record, ""))
if _VERSION > "Lua 5.2" then show(debug.gethook()) end
]],
  ["reports the events of every mask"] = [[
for _, mask in ipairs { "c", "r", "l", "cr", "cl", "rl", "crl" } do
  debug.sethook(record, mask)
  busy()
  local seen = table.pack(debug.gethook())
  debug.sethook()
  show(table.unpack(seen, 1, seen.n))
end
]],
  ["counts instructions"] = [[
for _, mask in ipairs { "", "l", "cr" } do
  for _, count in ipairs { 1, 7, 50 } do
    debug.sethook(record, mask, count)
    busy() busy() busy()
    local seen = table.pack(debug.gethook())
    debug.sethook()
    show(table.unpack(seen, 1, seen.n))
  end
end
]],
  ["replaces one hook with another"] = [[
debug.sethook(record, "l")
busy()
debug.sethook(record, "cr")
busy()
debug.sethook(record, "", 5)
busy()
debug.sethook(nil, "l")
show(debug.gethook())
]],
  ["lets a hook raise an error"] = [[
for _, mask in ipairs { "c", "r", "l", "" } do
  local left = 3
  show(pcall(function()
    debug.sethook(function(event)
      left = left - 1
      if left == 0 then error(event, 0) end
    end, mask, mask == "" and 4 or 0)
    busy()
  end))
  local seen = table.pack(select(2, debug.gethook()))
  debug.sethook()
  show(left, table.unpack(seen))
end
]],
  ["lets a hook look at itself, change itself and clear itself"] = [[
for _, mask in ipairs { "c", "r", "l" } do
  debug.sethook(function() show(select(2, debug.gethook())) debug.sethook() end,
    mask)
  busy()
  show(debug.gethook())
  debug.sethook(function() debug.sethook(record, "l") end, mask)
  busy()
  debug.sethook()
  show()
end
]],
  ["keeps each thread's hook apart"] = [[
local thread = coroutine.create(function()
  busy()
  coroutine.yield(debug.gethook())
  debug.sethook(record, "c")
  coroutine.yield(debug.gethook())
  busy()
end)
debug.sethook(thread, record, "l")
show(debug.gethook())
show(debug.gethook(thread))
show(coroutine.resume(thread))
debug.sethook(thread)
show(debug.gethook(thread))
show(coroutine.resume(thread))
show(debug.gethook(thread))
show(coroutine.resume(thread))
local main = coroutine.running() or thread -- Lua 5.1 hides it
coroutine.wrap(function() debug.sethook(main, record, "r") end)()
busy()
coroutine.wrap(function() debug.sethook(main) end)()
show(debug.gethook(main))
]],
  ["passes a mask on to a new coroutine"] = [[
debug.sethook(record, "l", 1000)
local thread = coroutine.create(function() busy() return debug.gethook() end)
debug.sethook()
show(debug.gethook(thread))
show(coroutine.resume(thread))
]],
  ["refuses wrong arguments in the same words"] = [[
local thread = coroutine.create(busy)
for _, call in ipairs {
  function() debug.sethook(1) end,
  function() debug.sethook(1, "l") end,
  function() debug.sethook(record) end,
  function() debug.sethook(record, {}) end,
  function() debug.sethook(record, "l", "many") end,
  function() debug.sethook(record, "l", 1.5) end,
  function() debug.sethook(thread, record) end,
  function() debug.sethook(thread, true, "l") end,
  function() debug.sethook(thread, record, "", 0, "more", "and more") end,
  function() show(debug.gethook(1, 2, 3)) end,
} do
  show(pcall(call))
  show(debug.gethook())
end
]],
}

engines.describe_all("the debug library", function(engine)
  for behaviour, program in pairs(programs) do
    it(behaviour, function()
      local _, plain = engines.hook:run(prelude .. program)
      local _, result = engine:profile(prelude .. program)
      assert.equal(plain.output, result.output)
    end)
  end

  it("keeps the functions that the program stored", function()
    local _, result = engine:run(([[
local names = { [debug.sethook] = "sethook", [debug.gethook] = "gethook" }
local lineprof = require "lineprof"
lineprof.start { engine = %q }
print(names[debug.sethook], names[debug.gethook])
lineprof.stop()
print(names[debug.sethook], names[debug.gethook])
]]):format(engine.name))
    assert.equal(("sethook\tgethook\n"):rep(2), result.output)
  end)
end)
