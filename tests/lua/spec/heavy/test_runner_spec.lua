-- busted, which swaps globals and loaded modules around each file of tests,
-- catches errors, and ends in os.exit.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

local files = {
  ["checksum.lua"] = [[
return function(count)
  local sum = 0
  for step = 1, count do
    sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479
  end
  return sum
end
]],
  ["spec/first_spec.lua"] = [[
local checksum = require "checksum"
describe("checksum", function()
  it("is small", function() assert.is_true(checksum(2000000) < 65479) end)
  it("needs a count", function() assert.has_error(checksum) end)
end)
]],
  ["spec/second_spec.lua"] = [[
local checksum = require "checksum"
it("adds up", function() assert.equal(33, checksum(2)) end)
it("fails", function() assert.equal(0, checksum(1)) end)
]],
}

local function busted_words()
  return { "/usr/bin/busted", "--output", "TAP" }
end

local unprofiled

setup(function()
  unprofiled = Workspace.new(files)
    :run(hosts.prefixed({ build.stock_lua }, busted_words()))
  assert.equal(1, unprofiled.status)
  assert.matches("\nok 3 .*\nnot ok 4 ", unprofiled.output)
end)

engines.describe_all("a busted suite", function(engine)
  it("gives the same verdicts, and its hot line", function()
    local workspace = Workspace.new(files)
    assert.same(unprofiled,
      workspace:run(engine:lua_with("quiet", busted_words())))
    local profile = Profile.load(workspace, "busted.lineprof")
    assert.equal(engine.name, profile.engine)
    assert.equal(4, hosts.busiest_line(profile, "checksum.lua"))
    if engine.name ~= "sample" then
      assert.equal(2000000 + 2 + 1, profile:line(4, "checksum.lua").hits)
      assert.equal(4, profile:calls("checksum.lua")[1])
    end
  end)
end)
