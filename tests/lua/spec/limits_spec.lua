-- Memory follows the amount of code, and past a limit the rest has a row.
local engines = require "support.engines"
local text = require "support.text"

-- One round of each, which a server would repeat for days.
local habits = {
  coroutines = "coroutine.wrap(function() coroutine.yield() end)()",
  closures = "(function() return round end)()",
  ["reloads of one text"] = "load('local n = ... return n + 1')(round)",
  ["branching recursion"] = "branch(round, 12)",
}

-- The bits of `round` choose among 4,096 ways down.
local repeating = [[
local left, right
local function branch(bits, depth)
  if depth > 0 then
    if bits %% 2 == 0 then left(bits / 2, depth - 1)
    else right((bits - 1) / 2, depth - 1) end
  end
end
function left(...) branch(...) end
function right(...) branch(...) end
local function run(first, last)
  for round = first, last do %s end
  print(io.open("/proc/self/status"):read("*a"):match "VmHWM:%%s*(%%d+)")
end
run(1, 100)
run(101, 60000)
]]

engines.describe_all("a long run", function(engine)
  for name, habit in pairs(habits) do
    it("does not grow with " .. name, function()
      local profile, result = engine:profile(repeating:format(habit))
      assert.is_false(profile.incomplete)
      assert.is_true(#profile.workspace:read(profile.saved_as) < 16000)
      -- A sanitizer holds freed memory back.
      if not engines.hook.environment.LD_PRELOAD then
        local early, late = result.output:match "^(%d+)\n(%d+)\n$"
        assert.is_true(late - early < 900, "kilobytes: " .. result.output)
      end
    end)
  end

  it("keeps no Lua object alive", function()
    local _, result = engine:profile [[
local weak = setmetatable({}, { __mode = "k" })
local function use()
  local value = {}
  local chunk = load "local value = ... return function() return value end"
  local closure = chunk(value)
  local thread = coroutine.create(function()
    repeat closure() until os.clock() > 0.03
    coroutine.yield()
  end)
  coroutine.resume(thread)
  for _, object in ipairs { value, chunk, closure, thread } do
    weak[object] = true
  end
end
use()
collectgarbage() collectgarbage()
print(next(weak))
]]
    assert.equal("nil\n", result.output)
  end)
end)

engines.describe_all("past its limit", function(engine)
  -- `spin` works for long enough to be sampled.
  local function check(option, row, program)
    local profile = engine:profile([[
function spin() local t = os.clock() repeat until os.clock() > t + 0.05 end
]] .. program, "quiet," .. option)
    assert.is_true(profile.incomplete)
    text.assert_contains(profile:all_notes(), option:match "^[^=]*")
    text.assert_contains(profile:listing(), option:match "^[^=]*")
    local tree = profile:listing("--format", "tree")
    local percent = tree:match("([%d.]+)%%[^%%\n]*" .. row:gsub("%p", "%%%0"))
    assert.is_true(tonumber(percent or 0) > 30, tree)
    return profile
  end

  it("on sources, further chunks share a row", function()
    local profile = check("max_sources=3", "(overflow: other code)", [[
for n = 1, 10 do load("return " .. n)() end
load("spin()")()
]])
    assert.equal(3, #profile.files)
  end)

  it("on depth, deeper frames share a row", function()
    check("max_depth=20", "(overflow: deeper frames)", [[
local function dive(n) if n > 0 then dive(n - 1) else spin() end end
dive(100)
]])
  end)

  it("on paths, further callers share a row", function()
    check("max_paths=2", "(overflow: other call paths)", [[
local function inner() spin() end
local function outer() inner() end
outer()
]])
  end)
end)
