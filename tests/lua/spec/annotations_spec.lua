-- The annotations for the Lua language server describe the module as it is.
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"

local function sorted(text, pattern)
  local words = {}
  for word in text:gmatch(pattern) do words[#words + 1] = word end
  table.sort(words)
  return words
end

describe("the annotations", function()
  local workspace = Workspace.new()
  local annotations = workspace:read(
    build.source_directory .. "/hosts/lua/annotations/lineprof.lua")

  local function class(name)
    return annotations:match("@class[^\n]* " .. name .. "\n(.-\n)\n")
  end

  local function printed(code)
    return workspace:succeed(engines.hook:lua {
      "-e", "lineprof = require 'lineprof'; " .. code,
    }).output
  end

  local function keys(expression)
    return sorted(printed(
      ("for key in pairs(%s) do print(key) end"):format(expression)), "%S+")
  end

  -- The message for an unknown option lists them all.
  local function options(call)
    local message = printed(
      ("print(pcall(function() %s { unknown = 1 } end))"):format(call))
    return sorted(message:match "the options are (.*)", "[%w_]+")
  end

  it("have the module's fields", function()
    local fields = class("lineprof"):gsub("@field ", "\nfunction lineprof.")
    assert.same(keys "lineprof",
      sorted(annotations .. fields, "\nfunction lineprof%.([%w_]+)"))
  end)

  it("have a profile's methods", function()
    assert.same(
      keys "getmetatable(lineprof.start() or lineprof.stop()).__index",
      sorted(annotations, "\nfunction Profile:([%w_]+)"))
  end)

  it("have the options of start, each with the type that help shows", function()
    local fields = class "lineprof.Options"
    assert.same(options "lineprof.start", sorted(fields, "@field ([%w_]+)"))

    local help = workspace:succeed({ build.command, "run", "--help" }).output
    local types = {
      [""] = "boolean", FILE = "string", ["FILE|-"] = "string",
      COUNT = "integer", HERTZ = "integer", SECONDS = "number",
      FUNCTION = "string|string[]",
    }
    for name, type in fields:gmatch "@field ([%w_]+)%? (%S+)" do
      local argument = help:match(" %-%-" .. name:gsub("_", "%%-") .. " (%S*)")
      assert.equal(types[argument] or argument:gsub("%w+", '"%0"'), type, name)
    end
  end)

  it("have the options of a listing", function()
    -- These two affect only views that the module does not have.
    local others = "@field sort @field function"
    assert.same(options "lineprof.start(); lineprof.stop():listing",
      sorted(class "lineprof.View" .. others, "@field ([%w_]+)"))
  end)
end)
