-- A real program: Debian's luacheck checks Penlight. Its path depends on
-- addresses, so the plain hook counts in the very run that is profiled.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local plain_hook = require "support.plain_hook"
local text = require "support.text"

local modules = "/usr/share/lua/5.1"
local luacheck = "/usr/bin/luacheck"

local function checking_penlight(...)
  local words = { ... }
  for word in ("--no-config --no-cache --no-color"):gmatch "%S+" do
    words[#words + 1] = word
  end
  words[#words + 1] = modules .. "/pl"
  words.environment = {
    LUA_PATH = (";;%s/?.lua;%s/?/init.lua"):format(modules, modules),
  }
  return words
end

local function resolved(workspace, path)
  return workspace:succeed({ "readlink", "-f", path }).output:sub(1, -2)
end

-- Returns how many hits were compared.
local function assert_same_hits(profile, files)
  local total = 0
  for path, hits in pairs(files) do
    local name = resolved(profile.workspace, path)
    assert.same(hits, profile:nonzero_hits(name), name)
    for _, count in pairs(hits) do
      total = total + count
    end
  end
  return total
end

describe("luacheck checking Penlight", function()
  local plain

  setup(function()
    plain = Workspace.new():run(checking_penlight(build.stock_lua, luacheck))
    assert.equal(1, plain.status)
    assert.matches("Total: %d+ warnings", plain.output)
  end)

  it("is unchanged by lineprof run, which names its hot lines", function()
    local workspace = Workspace.new()
    local result =
      workspace:run(checking_penlight(build.command, "run", "-q", "luacheck"))
    assert.same(plain, result)
    local profile = Profile.load(workspace, "luacheck.lineprof")
    local listing = profile:listing()
    assert.equal("dispatch", profile.engine)
    assert.matches("%w%.lua:%d+", text.first_screen(listing))
    assert.is_true(profile:function_named("lexer.next_token").calls > 10000)
    assert.is_true(profile:function_named("string.byte").calls > 10000)
  end)

  engines.describe("with LINEPROF=1", function(engine)
    it("is unchanged, and has a plain line hook's hits", function()
      local workspace = Workspace.new()
      local result = workspace:run(
        engine:lua_with("1", checking_penlight("-l", "plain_hook", luacheck)))
      assert.equal(plain.status, result.status)
      assert.equal(plain.output, result.output)
      local profile = Profile.load(workspace, "luacheck.lineprof")
      assert.equal(engine.name, profile.engine)
      assert.is_true(
        assert_same_hits(profile, plain_hook.read(workspace)) > 1000000)
    end)
  end)
end)
