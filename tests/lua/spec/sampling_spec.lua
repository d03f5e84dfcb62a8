-- What the two sampling engines make of their samples. Shares are of CPU time,
-- which a busy machine hardly moves, and have wide margins.
local engines = require "support.engines"
local text = require "support.text"

local function for_samplers(subject, body)
  for _, engine in ipairs { engines.dispatch, engines.sample } do
    describe(("%s under %s"):format(subject, engine.name), function()
      body(engine)
    end)
  end
end

-- Lines 4 and 5 hold 1 and 9 copies of one operation, and nothing lies between.
local straight = ([[
local function body()
  local x, k, deadline = 1.0, 1.0000001, os.clock() + 0.6
  while os.clock() < deadline do for _ = 1, 1e5 do
    x = x / k * k
    x = x %s
  end end
end
]]):format(("/ k * k "):rep(9))

local function assert_split(profile)
  local short, long = profile:line(4).self_ns, profile:line(5).self_ns
  assert.is_true(profile:share(long) > 0.55)
  assert.is_true(short > 0 and short < long / 2)
end

for_samplers("a sample", function(engine)
  it("lands on the line that runs, and not on the loop's first", function()
    assert_split(engine:profile(straight .. "body()", "quiet,clock=cpu"))
  end)

  it("follows nested coroutines, resumed from Lua and from C", function()
    local profile = engine:profile(straight .. [[
local function middle() require("native").resume(coroutine.create(body)) end
coroutine.wrap(middle)()
]], "quiet,clock=cpu")
    assert_split(profile)
    assert.is_true(profile:share(profile:line(8).total_ns) > 0.8)
    assert.is_true(profile:share(profile:line(9).total_ns) > 0.8)
  end)

  it("in a C function names it, under the line that called it", function()
    local profile = engine:profile([[
local block, deadline = ("ab "):rep(1e5), os.clock() + 0.3
while os.clock() < deadline do
  block:gsub("%a+", "")
  math.abs(1)
end
]], "quiet,clock=cpu")
    local gsub = profile:function_named("string.gsub")
    assert.is_true(profile:share(gsub.self_ns) > 0.6)
    assert.is_true(profile:share(profile:line(3).total_ns) > 0.6)
  end)

  it("before a tail call stays with the function that made it", function()
    local profile = engine:profile(([[
local function last(x) return x end
local function first(x, k) x = x %s return last(x) end
local deadline = os.clock() + 0.4
while os.clock() < deadline do for _ = 1, 1e4 do first(1.0, 1.0000001) end end
]]):format(("/ k * k "):rep(40)), "quiet,clock=cpu")
    assert.is_true(profile:share(profile:function_named("first").self_ns) > 0.6)
  end)

  it("just after a jump is not on the line before its target", function()
    local profile = engine:profile([[
local t, deadline, never = {}, os.clock() + 0.6, false
while os.clock() < deadline do for i = 1, 1e5 do
  if never then
    t[1] = i
  end
  if never then
    t[2] = i
  end
end end
]], "quiet,clock=cpu")
    assert.is_true(profile:share(profile:line(4).self_ns
      + profile:line(7).self_ns) < 0.02)
  end)

  it("is counted, and too few of them get a warning", function()
    local profile = engine:profile("local _ = 1", "quiet,rate=1")
    assert.is_true(profile.samples < 10)
    text.assert_contains(profile:listing(), "too few samples")
  end)
end)

describe("the sample engine", function()
  it("keeps slow work just before a jump's target on its own line", function()
    local profile = engines.sample:profile([[
local x, y, deadline, always = 0, 0, os.clock() + 0.4, true
while os.clock() < deadline do for i = 1, 1e4 do
  if always then
    x = i ^ 1.3
  end
  y = x
end end
]], "quiet,clock=cpu")
    assert.is_true(profile:line(4).self_ns > profile:line(6).self_ns)
  end)

  it("leaves counts out, and does not show them as zero", function()
    local profile = engines.sample:profile(straight .. "body()")
    assert.is_nil(profile:line(4).hits)
    assert.is_nil(profile:function_named("body").calls)
    assert.is_nil(profile:listing():find("hits", 1, true))
  end)

  it("keeps the text of a file that is deleted before it runs", function()
    local profile = engines.sample:profile {
      ["gone.lua"] = straight .. "body()",
      ["app.lua"] = "local f = loadfile 'gone.lua' os.remove 'gone.lua' f()",
    }
    text.assert_contains(profile:line(4, "gone.lua").text, "x = x / k * k")
  end)
end)

describe("the rate under dispatch", function()
  local program = "require('native').sleep(0.5)"

  it("can be fixed", function()
    local profile = engines.dispatch:profile(program, "quiet,rate=20")
    local seconds = profile.elapsed_ns / 1e9
    assert.is_true(profile.samples >= 2 and profile.samples < 45 * seconds)
  end)

  it("starts high", function()
    assert.is_true(engines.dispatch:profile(program).samples > 60)
  end)
end)
