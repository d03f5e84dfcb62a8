-- The sample engine. A hot line here takes far longer than all the rest.
local Profile = require "support.profile"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

local sample = engines.sample

local function record(program, setting)
  return sample:profile(program, setting or "quiet,clock=cpu")
end

local function self_share(profile, number)
  return profile:share(profile:line(number).self_ns)
end

local function spans_of(profile)
  local counts = {}
  for _, series in ipairs(profile.spans) do
    counts[series.name] = series.count .. "+" .. series.unfinished
  end
  return counts
end

describe("the compiler", function()
  local profile = record [[
local function compiles(rounds)
  local sum = 0
  for step = 1, rounds do
    sum = sum + math.sin(step)
  end
  return sum
end
local function cannot(rounds)
  local sum = 0
  for step = 1, rounds do
    local function get() return step end
    sum = sum + get() % 7 % 5 % 3 % 11 % 13 % 17 % 19 % 23 % 29 % 31
  end
  return sum
end
local function banned(rounds)
  for step = 1, rounds do rounds = rounds + step % 7 % 5 % 3 end
end
jit.off(banned)
compiles(1e7) cannot(2e6) banned(1e7)
]]

  it("has a loop that compiles told from one that cannot", function()
    assert.is_true(profile:line(4).compiled_ns > 0.9 * profile:line(4).self_ns)
    assert.same({}, profile:line(4).aborts)
    assert.is_true(profile:line(12).self_ns > 0)
    assert.equal(0, profile:line(12).compiled_ns)
    assert.matches("closure.*FNEW", profile:line(11).aborts[1].reason)
    assert.is_true(profile:line(11).aborts[1].count > 1)
  end)

  it("is not held back by an abort that is harmless", function()
    assert.not_matches("held back[^\n]*harmless", engines.sample:profile([[
local function fib(n) if n < 2 then return n end
  return fib(n - 1) + fib(n - 2) end
fib(36)
]]):listing("--format", "jit"))
  end)

  it("is explained by --format jit, and in the listing", function()
    local text = profile:listing("--format", "jit")
    assert.matches("app.lua:12 [^\n]*\n *held back by app.lua:11: creat", text)
    assert.matches("app.lua:17 [^\n]*\n *jit.off was called", text)
    assert.not_matches("app.lua:4 [^\n]*\n *held", text)
    assert.matches("!! %d+ aborts: creating a closure", profile:listing())
    assert.matches("creating a closure", profile:listing("--format", "html"))
  end)

  it("shows in diff, and adds up in a merge", function()
    local workspace = profile.workspace
    workspace:write("app.lua",
      (workspace:read "app.lua":gsub("local function get.-end", "")
        :gsub("get%(%)", "step")))
    workspace:succeed(sample:lua_with("quiet,clock=cpu,out=new", { "app.lua" }))
    assert.matches("%- %d+ aborts: creating a closure", workspace:run({
      build.command, "diff", "app.lua.lineprof", "new",
    }).output)
    workspace:succeed { "cp", "app.lua.lineprof", "copy" }
    workspace:succeed {
      build.command, "merge", "-o", "sum", "app.lua.lineprof", "copy",
    }
    assert.equal(2 * profile:line(11).aborts[1].count,
      Profile.load(workspace, "sum"):line(11).aborts[1].count)
  end)

  it("has each of its reasons under LuaJIT's own number", function()
    local source = profile.workspace:read(build.source_directory
      .. "/hosts/luajit/engines/sample/reasons.c"):gsub('"%s+"', "")
    local texts = profile.workspace:succeed({
      build.stock_lua, "-e", "local texts = require 'jit.vmdef'.traceerr "
        .. "for number = 0, #texts do print(texts[number]) end",
    }).output:gmatch "[^\n]+"
    local count = 0
    for message in source:gmatch '{"[^"]*",%s*"([^"]*)"}' do
      assert.equal(message, texts():sub(1, #message))
      count = count + 1
    end
    assert.same({ true }, { count > 30, texts() })
  end)
end)

describe("in compiled code, time stands on", function()
  it("an inlined function, and never on a branch that is not taken", function()
    local profile = record [[
local function heavy(x)
  return math.sin(x) + math.cos(x)
end
local sum, cells = 0, { 0 }
for step = 1, 5e6 do
  cells[1] = step
  if heavy(step) > 5 then
    sum = 0
  end
  sum = sum + 1
end
]]
    assert.is_true(self_share(profile, 2) > 0.6)
    assert.is_true(profile:share(profile:line(7).total_ns) > 0.6)
    assert.equal("heavy", profile:line(7).callees[1].name)
    assert.equal(0, profile:line(8).total_ns)
  end)

  it("the line that calls through the FFI, and that waits there", function()
    local profile = record([[
local ffi = require "ffi"
ffi.cdef "int usleep(unsigned); int poll(void *, unsigned long, int);"
local sum = 0
for step = 1, 400 do
  sum = sum + step
  assert(ffi.C.usleep(1000) == 0)
  sum = sum * 0.5
end
assert(ffi.C.poll(nil, 0, 200) == 0)
]], "quiet")
    assert.is_true(profile:line(6).self_ns > 0.25e9)
    assert.is_true(profile:line(6).compiled_ns > 0.15e9)
    assert.is_true(profile:line(9).self_ns > 0.1e9)
  end)

  it("a coroutine under its resumer, and collection on its loop", function()
    local profile = record [[
local function churn()
  local ring = {}
  for step = 1, 8e6 do ring[step % 1000 + 1] = { step } end
end
coroutine.wrap(function()
  churn()
end)()
]]
    assert.is_true(profile:share(profile:line(7).total_ns) > 0.8)
    assert.is_true(profile:share(profile:line(3).collector_ns) > 0.05)
    assert.is_nil(profile.collections)
  end)
end)

it("compiles a loop that is too long for its lines to be marked", function()
  local profile = record("local x, k = 1, 1.0000001\nfor _ = 1, 5e4 do\n"
    .. ("x = x / k * k\n"):rep(300) .. "end")
  assert.is_true(profile:share(profile.compiled_ns) > 0.5)
  assert.not_matches("snapshots", profile:listing("--format", "jit"))
  assert.matches("stands on its first line", profile:all_notes())
end)

describe("the program keeps", function()
  it("its handlers of jit.attach, set before or after", function()
    local _, result = sample:run [[
local attach, seen = jit.attach, { 0, 0 }
local function first() seen[1] = seen[1] + 1 end
local function second() seen[2] = seen[2] + 1 end
local function fail() for _ = 1, 300 do local _ = function() end end end
attach(first, "trace")
local lineprof = require "lineprof"
lineprof.start()
fail()
attach(second, "trace")
local before = seen[1]
fail()
attach(second)
local after = seen[2]
for _ = 1, 300 do local _ = function() end end
lineprof.stop():save "saved"
print(before > 0, seen[1] == before, after > 0, seen[2] == after)
]]
    assert.equal("true\ttrue\ttrue\ttrue\n", result.output)
  end)

  it("jit.profile and its hook", function()
    local profile, result = record [[
local profiler, samples, lines = require "jit.profile", 0, 0
profiler.start("fi1", function(_, count) samples = samples + count end)
local sum = 0
for step = 1, 5e6 do sum = sum + math.sin(step) end
profiler.stop()
for step = 1, 5e6 do
  sum = sum + math.sin(step)
  sum = sum + 1
end
debug.sethook(function() lines = lines + 1 end, "l")
sum = 0
debug.sethook()
print(samples > 0, lines)
]]
    assert.equal("true\t2\n", result.output)
    assert.is_true(self_share(profile, 4) > 0.2)
    assert.is_true(self_share(profile, 7) > 0.2)
  end)
end)

describe("source", function()
  it("is kept for a chunk that no file holds", function()
    local profile = record [[
loadstring("local sum = 0\nfor step = 1, 5e6 do sum = sum + math.sin(step) end",
  "@made/up.lua")()
]]
    assert.equal(2, hosts.busiest_line(profile, "made/up.lua"))
    assert.matches("math.sin", profile:line(2, "made/up.lua").text)
  end)

  it("is not mixed up when addresses are used again", function()
    local profile = record [[
local text = "local sum = 0 for step = 1, ... do sum = sum + math.sin(step) end"
local short = string.dump(loadstring(text, "=short"))
local long = string.dump(loadstring(text, "=large"))
for _ = 1, 3 do
  local kept = loadstring(short) kept(1e5) kept = nil collectgarbage()
  kept = loadstring(long) kept(3e6) kept = nil collectgarbage()
end
]]
    assert.is_true(profile:share(profile:line(1, "large").self_ns) > 0.6)
  end)
end)

describe("span=FUNCTION with the compiler on", function()
  local program = [[
local total = 0
local function update(depth, ...)
  if depth > 0 then return update(depth - 1, ...) end
  for step = 1, 2e4 do total = total + math.sin(step) end
  if ... == "fail" then error "failed" end
  return ...
end
for _ = 1, 300 do assert(select("#", update(2, nil, nil)) == 2) end
pcall(update, 0, "fail")
update(0)
local dumped = string.dump(assert(loadfile "app.lua"))
print(total, debug.getupvalue(update, 1), debug.getinfo(update).linedefined,
  (dumped:find("lineprof" .. ".span", 1, true)))
]]

  it("times each outermost call, and changes no result", function()
    local profile, result = record(program, "quiet,span=update")
    assert.same({ update = "301+1" }, spans_of(profile))
    assert.equal(select(2, sample:run(program)).output, result.output)
    assert.is_true(profile:line(4).compiled_ns > 0.5 * profile:line(4).self_ns)
  end)

  it("keeps tail calls, and does not trouble a strict library", function()
    local profile = record([[
setmetatable(string, { __index = function(_, key) error(key) end })
local function update(n) if n > 0 then return update(n - 1) end end
update(1e5)
]], "quiet,span=update")
    assert.same({ update = "1+0" }, spans_of(profile))
  end)

  it("says that it misses a function which was loaded earlier", function()
    local workspace = sample:run [[
local function update() for step = 1, 5e6 do math.random(step) end end
require "lineprof".start { span = "update" }
update()
require "lineprof".stop():save "saved"
]]
    assert.matches("span= names are missing",
      Profile.load(workspace, "saved"):all_notes())
  end)
end)
