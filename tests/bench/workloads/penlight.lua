-- Penlight's lexer, lists, pretty-printer and templates, on its own source.
local lexer = require "pl.lexer"
local List = require "pl.List"
local pretty = require "pl.pretty"
local stringx = require "pl.stringx"
local tablex = require "pl.tablex"
local template = require "pl.template"
local utils = require "pl.utils"
local scale = tonumber(arg[1]) or 1

local text = utils.readfile(package.searchpath("pl.tablex", package.path))
local page =
  template.compile "# for _, line in ipairs(lines) do\n<$(line)>\n# end"

local total = 0
for _ = 1, math.ceil(20 * scale) do
  local counts = {}
  for kind, token in lexer.lua(text) do
    if kind == "iden" then counts[token] = (counts[token] or 0) + 1 end
  end
  local lines = List(stringx.splitlines(text)):map(stringx.strip):sort()
  local copy = tablex.deepcopy { counts = counts, lines = lines }
  total = total + #pretty.write(copy)
    + #page:render { lines = lines, ipairs = ipairs }
end
print(total)
