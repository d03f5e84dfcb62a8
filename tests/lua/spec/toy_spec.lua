-- examples/toy, which docs/embedding.md walks through.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"

local program = build.source_directory .. "/examples/toy/fibonacci.toy"

-- F(27) takes 2 F(28) - 1 calls, of which F(28) - 1 recurse. F(28) is 317,811.
local calls, inner = 635621, 317810

for way, engine in pairs { hooks = "hook", counters = "dispatch" } do
  describe("the toy machine with " .. way, function()
    local toy = build.command:gsub("bin/lineprof$", "examples/toy-" .. way)
    local workspace, profile = Workspace.new(), nil

    setup(function()
      local result =
        workspace:succeed { toy, program, environment = { LINEPROF = "1" } }
      assert.equal("196418\n", result.output)
      profile = Profile.load(workspace, "fibonacci.toy.lineprof")
    end)

    it("counts lines and calls", function()
      assert.equal(engine, profile.engine)
      assert.same({
        [3] = calls, [4] = inner, [5] = inner, [6] = calls,
        [9] = 1, [10] = 1, [11] = 3, [12] = 3, [13] = 1,
      }, profile:hits(program))
      assert.same({ [2] = calls, [8] = 1 }, profile:calls(program))
    end)

    it("puts time on the lines that took it", function()
      assert.is_true(profile:line(11, program).self_ns > 50e6)
      assert.equal(profile:function_named("fibonacci").total_ns,
        profile:line(9, program).callees[1].total_ns)
    end)

    it("leaves no file when LINEPROF is off", function()
      local empty = Workspace.new()
      assert.equal("196418\n", empty:succeed({ toy, program }).output)
      assert.same({}, empty:list ".")
    end)

    it("is given no advice that is meant for Lua", function()
      local tree = profile:listing("-f", "tree")
      assert.matches("Not measured; ", tree)
      assert.not_matches("--engine", tree, 1, true)
    end)

    it("says that it cannot wrap functions", function()
      local result = Workspace.new():run {
        toy, program, environment = { LINEPROF = "wrapped" },
      }
      assert.matches("leave the option", result.errors)
      assert.matches("'wrapped'", result.errors)
    end)

    if way == "hooks" then
      it("names its language, and what is left in its times", function()
        assert.equal("forth", profile.language)
        assert.matches("own cost is taken out", profile:all_notes())
      end)
    else
      it("has a bytecode view", function()
        -- One in each call, one more in each that recurses, three in main.
        assert.matches("953,434 [^\n]* DUP", profile:listing("-f", "bytecode"))
      end)
    end
  end)
end

describe("the embedding guide", function()
  it("quotes the toy's own code", function()
    local files = Workspace.new()
    local function read(path)
      return files:read(build.source_directory .. "/" .. path)
    end
    local code = read "examples/toy/hooks.h" .. read "examples/toy/counters.h"
    local blocks = 0
    for block in read("docs/embedding.md"):gmatch "```c\n(.-)```" do
      blocks = blocks + 1
      assert(code:find(block, 1, true), "not in the toy:\n" .. block)
    end
    assert.is_true(blocks >= 3)
  end)
end)
