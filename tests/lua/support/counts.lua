-- Checks the counts that a test program states in its own comments:
--
--   total = total + 1        -- hits: 3
--   local function parse()   -- calls: 2
--
-- "hits: 0" is code that never ran, and "hits: none" a line without code. A
-- function's `end` has one hit more than its returns there: that is the line
-- on which its closure is made. Where the versions compile a line differently,
-- "hits: 4, before 5.4: 5" and "hits: 4, since 5.5: 3" say so.
local Workspace = require "support.workspace"
local assert = require "luassert"
local busted = require "busted"
local engines = require "support.engines"
local plain_hook = require "support.plain_hook"
local versions = require "support.versions"

local counts = {}

local function stated(text, figure)
  local figures, number = {}, 0
  for line in text:gmatch "([^\n]*)\n?" do
    number = number + 1
    local value, rest = line:match("%-%-.*" .. figure .. ": (%w+)(.*)")
    for word, version, other in (rest or ""):gmatch ", (%a+) (5%.%d): (%w+)" do
      if versions.since(version) == (word == "since") then value = other end
    end
    figures[number] = tonumber(value) or value
  end
  return figures
end

local function at_same_lines(expected, figures, absent)
  local found = {}
  for line in pairs(expected) do
    found[line] = figures[line] or absent
  end
  return found
end

-- Checks one file of a profile, by default app.lua, against its comments.
function counts.check(profile, name)
  name = name or "app.lua"
  local text = profile.workspace:read(name)
  local hits, calls = stated(text, "hits"), stated(text, "calls")
  assert(next(hits) or next(calls), name .. " states no counts")
  assert.same(hits, at_same_lines(hits, profile:hits(name), "none"))
  assert.same(calls, at_same_lines(calls, profile:calls(name), "none"))
end

-- Returns what a plain line hook counts in app.lua, and the program's output.
local function count_plainly(text)
  local workspace = Workspace.new { ["app.lua"] = text }
  local result =
    workspace:succeed(engines.hook:lua { "-l", "plain_hook", "app.lua" })
  return plain_hook.read(workspace)[workspace:path "app.lua"], result.output
end

local function check_reasoning(text, plain_hits)
  local hits = stated(text, "hits")
  for line, value in pairs(hits) do
    hits[line] = value == "none" and 0 or value
  end
  assert.same(hits, at_same_lines(hits, plain_hits, 0))
end

-- Declares tests of one program: a plain hook bears out its comments, and each
-- engine agrees with both and leaves the output alone. `check_more`, if given,
-- gets each profile.
function counts.it(title, text, check_more)
  local plain_hits, plain_output
  busted.describe(title .. ":", function()
    busted.setup(function()
      plain_hits, plain_output = count_plainly(text)
    end)
    busted.it("a plain hook counts as stated", function()
      check_reasoning(text, plain_hits)
    end)
    engines.describe("the profile", function(engine)
      busted.it("has exact counts", function()
        local profile, result = engine:profile(text)
        assert.equal(plain_output, result.output)
        counts.check(profile)
        assert.same(plain_hits, profile:nonzero_hits "app.lua")
        if check_more then check_more(profile) end
      end)
    end)
  end)
end

-- The same, for a program that older versions cannot run.
function counts.it_since(version, ...)
  if versions.since(version) then counts.it(...) end
end

return counts
