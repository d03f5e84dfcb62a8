-- Real libraries, counted by each engine and by a plain line hook in the very
-- same run, since their paths depend on addresses.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local engines = require "support.engines"
local plain_hook = require "support.plain_hook"

-- These are plain Lua, so the copies for 5.1 serve every version.
local path = "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

local program = [[
local json, lexer = require "dkjson", require "pl.lexer"
local parser = require "luacheck.parser"
local decoder = require "luacheck.decoder"
local text = io.open("/usr/share/lua/5.1/pl/lexer.lua"):read "*a"
local tokens = {}
for kind, value in lexer.lua(text) do
  tokens[#tokens + 1] = { kind, value }
end
print(#json.decode(json.encode(tokens)), #parser.parse(decoder.decode(text)))
]]

engines.describe("dkjson, Penlight and luacheck's parser", function(engine)
  it("work as ever, and have a plain line hook's hits", function()
    local workspace = Workspace.new { ["app.lua"] = program }
    local environment = { LUA_PATH = path }
    local plain = workspace:succeed(
      engines.hook:lua { "app.lua", environment = environment })
    assert.same(plain, workspace:succeed(engine:lua_with("quiet",
      { "-l", "plain_hook", "app.lua", environment = environment })))

    local profile, total = Profile.load(workspace, "app.lua.lineprof"), 0
    for file, hits in pairs(plain_hook.read(workspace)) do
      local name = workspace:succeed({ "readlink", "-f", file }).output
      assert.same(hits, profile:nonzero_hits(name:sub(1, -2)), file)
      for _, count in pairs(hits) do total = total + count end
    end
    assert.is_true(total > 300000)
  end)
end)
