-- Awkward source files list like clean ones.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local engines = require "support.engines"
local text = require "support.text"
local versions = require "support.versions"

local lines = {
  "-- the first line",
  "local total = 0",
  "for index = 1, 37 do",
  "  total = total + index",
  "end",
  "print(total)",
}
local hits = { [2] = 1, [3] = 38, [4] = 37, [6] = 1 }
local clean = table.concat(lines, "\n") .. "\n"
local byte_order_mark = "\xEF\xBB\xBF"

local variants = {
  { "LF", clean },
  { "CRLF", (clean:gsub("\n", "\r\n")) },
  { "CR", (clean:gsub("\n", "\r")) },
  { "LFCR", (clean:gsub("\n", "\n\r")) },
  { "a #! line", (clean:gsub("^[^\n]*", "#!/usr/bin/env lua")) },
  { "tabs", (clean:gsub("  ", "\t")) },
  { "Latin-1", (clean:gsub("first", "premi\xE8re")) },
  { "no final newline", clean:sub(1, -2) },
  { "spaces in its path", clean, "my scripts/the app.lua" },
  { "UTF-8 in its path", clean, "données/日本語.lua" },
}

-- Lua 5.1 itself cannot run these.
if versions.since "5.2" then
  table.insert(variants, { "a byte order mark", byte_order_mark .. clean })
  table.insert(variants,
    { "both marks", byte_order_mark .. clean:gsub("^[^\n]*", "#!/bin/lua") })
end

local function escaped(source_line)
  return (source_line:gsub("^ +", ""):gsub("%p", "%%%0"))
end

-- A row starts with its line's number and hits, and ends with its text.
local function assert_rows(listing)
  for number, count in pairs(hits) do
    local row = ("\n *%d +%d [^\n]* %s\n")
      :format(number, count, escaped(lines[number]))
    assert.matches(row, listing)
  end
  text.assert_lacks(listing, "\r", "\t", byte_order_mark)
  assert.is_truthy(utf8.len(listing))
end

engines.describe("a source", function(engine)
  for _, variant in ipairs(variants) do
    local title, source, name = variant[1], variant[2], variant[3] or "app.lua"
    it("with " .. title .. " has each line beside its hits", function()
      local workspace = Workspace.new { [name] = source }
      local result = workspace:succeed(engine:lua_with("out=saved", { name }))
      local profile = Profile.load(workspace, "saved")
      local listing = profile:listing "--all"
      assert.equal("703\n", result.output)
      assert.same(hits, profile:hits(name))
      assert_rows(listing)
      text.assert_contains(listing, name:match "[^/]*$")
    end)
  end

  it("with control characters cannot drive the terminal", function()
    local profile, result = engine:profile([[
local named = { ["\27[2J"] = function() require("native").sleep(0.02) end }
for _, action in pairs(named) do action() end
load("return 1", "=\27[31m")()
]] .. "print(1) -- \27]0;title\7 \b\n", "1")
    text.assert_lacks(profile:listing "--all", "\27", "\7", "\b")
    text.assert_lacks(result.errors, "\27", "\7", "\b")
    text.assert_contains(profile:listing "--all", "]0;title")
  end)
end)
