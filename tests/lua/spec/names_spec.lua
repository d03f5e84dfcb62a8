local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local versions = require "support.versions"

engines.describe("names", function(engine)
  local function assert_calls(profile, expected)
    for name, calls in pairs(expected) do
      assert.equal(calls, profile:function_named(name).calls, name)
    end
  end

  it("of Lua functions come from their definitions", function()
    local profile = engine:profile [[
local Parser, tools = {}, { text = {} }
function Parser:next() end
function Parser.new() end
function tools.text.trim() end
function global_function() end
local function local_function() end
local assigned = function() end
Parser:next()
Parser.new()
tools.text.trim()
global_function()
local alias = local_function
alias()
pcall(local_function)
assigned()
]]
    assert_calls(profile, {
      ["main chunk"] = 1, ["Parser:next"] = 1, ["Parser.new"] = 1,
      ["tools.text.trim"] = 1, global_function = 1, local_function = 2,
      assigned = 1,
    })
    local method = profile:function_named "Parser:next"
    assert.same({ profile.workspace:path "app.lua", 2 },
      { method.path, method.line })
  end)

  it("put a key that is not a word in brackets", function()
    local profile = engine:profile [[
local handlers = { ["a-b"] = {} }
handlers["."] = function() end
handlers["404"] = function() end
handlers["a-b"].utf8 = function() end
handlers["."]() handlers["404"]() handlers["a-b"].utf8()
]]
    assert_calls(profile, { ['handlers["."]'] = 1, ['handlers["404"]'] = 1,
      ['handlers["a-b"].utf8'] = 1 })
  end)

  it("of anonymous functions are their file and line", function()
    local profile = engine:profile [[
local text = "a b"
text:gsub("%a", function() end)
pcall(function() end)
]]
    assert_calls(profile, { ["app.lua:2"] = 2, ["app.lua:3"] = 1 })
  end)

  it("of C functions say where they live, however they are called", function()
    local profile = engine:profile [[
local replace = string.gsub
replace("a", "a", "b");
("a"):gsub("a", "b")
pcall(replace, "a", "a", "b")
local file = io.open("app.lua")
file:read()
file:close()
tostring(1)
local native = require "native"
local sleep = native.sleep
native.sleep(0)
sleep(0)
]]
    assert_calls(profile, {
      ["string.gsub"] = 3, ["io.open"] = 1, ["file:read"] = 1, tostring = 1,
      ["native.sleep"] = 2,
    })
  end)

  -- The system has no such module for Lua 5.5.
  if not versions.since "5.5" then
    it("of methods in C are those of their module's functions", function()
      assert_calls(engine:profile [[
local lpeg = require "lpeg"
lpeg.match(lpeg.P "a", "a")
lpeg.P("a"):match("a")
]], { ["lpeg.match"] = 2, ["lpeg.P"] = 2 })
    end)
  end

  it("of C functions outlast their removal from a library", function()
    local profile = engine:profile [[
local repeated = string.rep
repeated("a", 2)
string.rep = nil
repeated("a", 2)
]]
    assert_calls(profile, { ["string.rep"] = 2 })
  end)

  it("of error handlers are not those of the failed operation", function()
    local workspace = Workspace.new { ["app.lua"] = "local t\nreturn t.x" }
    workspace:run { build.command, "run", "--engine", engine.name, "-o", "out",
      "--lua", build.version, "app.lua" }
    local name = ("error handler (%s)"):format(build.wired_lua:match "[^/]*$")
    assert.same({ [name] = 1 },
      Profile.load(workspace, "out"):callees(2))
  end)

  it("keep two functions with one name apart", function()
    local profile = engine:profile [[
do local function helper() end helper() end
do local function helper() end helper() helper() end
]]
    assert.same({ [0] = 1, 1, 2 }, profile:calls "app.lua")
  end)
end)
