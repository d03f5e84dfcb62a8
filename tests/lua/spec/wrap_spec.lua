local counts = require "support.counts"
local engines = require "support.engines"

engines.describe("wrap", function(engine)
  local function check(program)
    local profile, result = engine:profile(program, "wrapped,quiet")
    counts.check(profile)
    return result.output, profile
  end

  it("returns its argument unless LINEPROF says wrapped", function()
    local program = "print(require('lineprof').wrap(print) == print)"
    local _, dormant = engine:run(program)
    local _, recording = engine:profile(program)
    assert.equal("true\n", dormant.output)
    assert.equal("true\n", recording.output)
  end)

  it("records a function and its callees, and nothing else", function()
    check [[
local lineprof = require "lineprof"
local function helper()       -- calls: 2
  return 1                    -- hits: 2
end
local function parse()        -- calls: 2
  helper()                    -- hits: 2
end
local wrapped = lineprof.wrap(parse)
helper()                      -- hits: 0
wrapped()                     -- hits: 0
parse()                       -- hits: 0
wrapped()                     -- hits: 0
helper()                      -- hits: 0
]]
  end)

  it("passes every argument and result, nils too", function()
    local output = check [[
local echo = require("lineprof").wrap(function(...)
  return select("#", ...), ...    -- hits: 1
end)
print(echo(nil, 2, nil))
]]
    assert.equal("3\tnil\t2\tnil\n", output)
  end)

  it("records until the outermost wrapped call returns", function()
    check [[
local descend
descend = require("lineprof").wrap(function(depth)  -- calls: 4
  if depth > 0 then descend(depth - 1) end          -- hits: 4
  math.abs(depth)                                   -- hits: 4
end)
descend(3)
math.abs(1)                                         -- hits: 0
]]
  end)

  it("lets an error through unchanged, and stops recording", function()
    local output = check [[
local fail = require("lineprof").wrap(function(problem)
  error(problem)                                -- hits: 2
end)
local problem = {}
print(select(2, pcall(fail, problem)) == problem)
math.abs(1)                                     -- hits: 0
print(pcall(fail, "text"))
math.abs(1)                                     -- hits: 0
]]
    assert.equal("true\nfalse\tapp.lua:2: text\n", output)
  end)

  it("keeps the failing frame in a traceback", function()
    local output = check [[
local function deep()
  local _ = nil + 1                 -- hits: 1
end
local fail = require("lineprof").wrap(function()
  deep()                            -- hits: 1
end)
print(select(2, xpcall(fail, debug.traceback)))
]]
    assert.matches("stack traceback:.*app.lua:2: in.*app.lua:5: in", output)
  end)

  it("records nothing while its function is suspended", function()
    local output = check [[
local task = require("lineprof").wrap(function(first)   -- calls: 1
  local second = coroutine.yield(first + 1)             -- hits: 1
  return second + 1                                     -- hits: 1
end)
local step = coroutine.wrap(task)
print(step(1))
math.abs(1)                                             -- hits: 0
print(step(10))
math.abs(1)                                             -- hits: 0
]]
    assert.equal("2\n11\n", output)
  end)

  it("stops recording when its coroutine dies or is dropped", function()
    check [[
local task = require("lineprof").wrap(function(fail)
  if fail then error("dead") end                    -- hits: 2
  coroutine.yield()                                 -- hits: 1
end)
coroutine.resume(coroutine.create(task), true)
math.abs(1)                                         -- hits: 0
coroutine.resume(coroutine.create(task), false)
collectgarbage()
math.abs(1)                                         -- hits: 0
]]
  end)

  it("records a coroutine that a wrapped function resumes", function()
    -- LuaJIT's line hook also reports the line on which a coroutine goes on.
    check(([[
local step = coroutine.wrap(function()
  while true do
    coroutine.yield()               -- hits: %d
  end
end)
local drive = require("lineprof").wrap(function()
  step()                            -- hits: 1
  math.abs(1)                       -- hits: 1
end)
step()
drive()
step()                              -- hits: 0
]]):format(require("support.build").is_luajit and 2 or 1))
  end)
end)
