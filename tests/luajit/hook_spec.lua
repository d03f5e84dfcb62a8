-- The hook engine, held against LuaJIT's own line hook.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local engines = require "support.engines"

local hook = engines.hook

local reference = [[
jit.off()
local hits, chunk = {}, assert(loadfile "app.lua")
debug.sethook(function(_, line)
  if debug.getinfo(2, "S").source == "@app.lua" then
    hits[line] = (hits[line] or 0) + 1
  end
end, "l")
chunk()
debug.sethook()
for line, count in pairs(hits) do print(line, count) end
]]

local program = [[
local ffi, native = require "ffi", require "native"
ffi.cdef "int abs(int); void qsort(void *, size_t, size_t, int (*)());"
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end
local function tail(n, ...) if n > 0 then return tail(n - 1, ...) end end
local object = setmetatable({}, {
  __index = function(_, key) return key end,
  __call = function(_, value) return math.floor(value) end,
})
for round = 1, 200 do
  local text = ("abc"):sub(1, 2):upper() .. math.abs(round)
  tail(3, fibonacci(3), object[text], object(1.5), ffi.C.abs(round))
  pcall(error) pcall(function() local _ = #nil end)
  table.sort({ 3, 1, 2 }, function(a, b) return a < b end)
  local step = coroutine.wrap(function()
    for _ in ipairs { 1, 2 } do coroutine.yield() end
    table.remove { 1 } error "over"
  end)
  step() step() pcall(step)
  local thread = native.thread(function() native.yield()
    return round
  end)
  native.resume(thread) native.resume(thread)
  while round > 198 do round = round - 1 end
end
]]

describe("hits", function()
  local profile, _, workspace = hook:profile(program)

  it("are those of a line hook with the compiler off", function()
    workspace:write("reference.lua", reference)
    local expected = {}
    for line, count in workspace:succeed(hook:lua { "reference.lua" })
      .output:gmatch "(%d+)\t(%d+)" do
      expected[tonumber(line)] = tonumber(count)
    end
    assert.is_true(expected[4] >= 1000)
    assert.same(expected, profile:nonzero_hits "app.lua")
  end)

  it("come with calls, and a note on whose times these are", function()
    assert.equal(200 * 5, profile:function_named "fibonacci".calls)
    assert.equal(200 * 4, profile:function_named "tail".calls)
    assert.equal(200 * 2, profile:function_named "coroutine.yield".calls)
    assert.equal(200, profile:function_named "table.remove".calls)
    assert.same({ ["string.sub"] = 200, ["string.upper"] = 200,
      ["math.abs"] = 200 }, profile:callees(13))
    assert.matches("times are the interpreter's", profile:all_notes())
    assert.is_nil(profile:line(4).compiled_ns)
  end)
end)

describe("the compiler's setting", function()
  for code, expected in pairs {
    ["start()"] = "false\ttrue\n",
    ["jit.off() start()"] = "false\tfalse\n",
    ["start() jit.off()"] = "false\tfalse\n",
    ["jit.off() start() jit.on()"] = "false\ttrue\n",
  } do
    it("is put back after " .. code, function()
      local workspace, result = hook:run(([[
local lineprof = require "lineprof"
local function start() lineprof.start { engine = "hook" } end
local function spin() for _ = 1, 1000 do
  math.abs(1)
end end
spin() %s spin()
local during = jit.status()
lineprof.stop():save "saved"
print(during, (jit.status()))
]]):format(code))
      assert.equal(expected, result.output)
      assert.equal(1000, Profile.load(workspace, "saved"):line(4).hits)
    end)
  end
end)

it("leaves the program its own hook", function()
  local text = [[
jit.off()
local events = { line = 0, count = 0 }
local function note(event) events[event] = events[event] + 1 end
print(debug.gethook())
debug.sethook(note, "l", 10)
for _ = 1, 100 do
  events.other = true
end
local found, mask, count = debug.gethook()
debug.sethook()
print(found == note, mask, count, events.line, events.count)
]]
  local profile, result = hook:profile(text)
  assert.equal(select(2, hook:run(text)).output, result.output)
  assert.equal(100, profile:line(7).hits)
  assert.is_false(profile.incomplete)
end)

it("measures memory by line, where sample says that it cannot", function()
  local text = [[
kept = {}
for index = 1, 100 do kept[index] = ("x"):rep(10000 + index) end
for index = 1, 100 do local _ = ("y"):rep(10000 + index) end
collectgarbage()
]]
  local profile = hook:profile(text, "quiet,live")
  assert.is_true(profile:line(2).live_bytes > 1e6)
  assert.is_true(profile:line(3).bytes > 1e6)
  assert.is_true(profile:line(3).live_bytes < 1e5)
  local sampled = engines.sample:profile(text, "quiet,memory")
  assert.is_true(sampled.peak_bytes > 1e6)
  assert.is_nil(sampled:line(2).bytes)
  assert.matches("hook", sampled:listing())
  assert.matches("live memory; choose engine=hook", Workspace.new { a = "" }
    :run(engines.sample:lua_with("live", { "a" })).errors)
end)
