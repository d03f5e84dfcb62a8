-- Turns a seed into a Lua program. The program takes a function that makes
-- coroutines, and returns a checksum of what it did.
local grammar = require "support.grammar"
local versions = require "support.versions"

local Generator = {}
Generator.__index = Generator

local function_count = 5
local nesting_limit = { statement = 4, value = 2, condition = 2 }

-- Lua stores a step of over 127 lines differently from a short one.
local long_gap = ("\n"):rep(130)

function Generator:choose(name)
  local rule = grammar[name]
  local can_nest = (self.nesting[name] or 0) < (nesting_limit[name] or 9)
  local nests = #rule > 0 and can_nest and math.random() < 0.65
  local templates = nests and rule or rule.leaves
  local template = templates[math.random(#templates)]
  self.used[template] = true
  return template
end

function Generator:space()
  if math.random() >= self.break_chance then return " " end
  return math.random(400) == 1 and long_gap or "\n"
end

function Generator:fill(template)
  self.label_count = self.label_count + 1
  return (template:gsub("@", self.label_count)
    :gsub(" ", function() return self:space() end)
    :gsub("%$(%a+)", function(name) return self:expand(name) end))
end

-- Some statements stay on one line, and some have a line for each token.
function Generator:expand_statement()
  local outer_chance = self.break_chance
  if outer_chance > 0 or self.nesting.statement == 1 then
    self.break_chance = ({ 0, 0.1, 0.1, 0.4, 1 })[math.random(5)]
  end
  local text = self:fill(self:choose "statement")
  self.break_chance = outer_chance
  return outer_chance > 0 and "\n" .. text or text
end

function Generator:expand(name)
  if name == "callee" then
    return self.callees[math.random(#self.callees)]
  end
  local depth = self.nesting[name] or 0
  local template = name ~= "statement" and self:choose(name)
  self.nesting[name] = depth + 1
  local text = template and self:fill(template) or self:expand_statement()
  self.nesting[name] = depth
  return text
end

local ending = [[
for index, action in ipairs { %s } do
  for round = 1, 3 do
    fuel = 12
    checksum = checksum + (pcall(action, index, round) and 1 or 2)
    fuel = 12
    drive(spawn(function() action(round * 5, index) end), 60)
  end
end
return checksum
]]

-- Returns the program's text. Each template that it uses becomes a key of
-- `used`.
local function generate(seed, used)
  math.randomseed(seed)
  local self = setmetatable({
    callees = { "second" }, used = used, nesting = {}, label_count = 0,
    break_chance = 0.1,
  }, Generator)
  local parts = { grammar.prelude }
  for index = 1, function_count do
    local name = "action" .. index
    parts[#parts + 1] = "local function " .. name .. self:expand "body"
    self.callees[#self.callees + 1] = name
  end
  parts[#parts + 1] = ending:format(table.concat(self.callees, ", ", 2))
  -- Lua 5.1 refuses a call's parenthesis on a new line, and empty statements.
  local text = table.concat(parts, "\n")
  return versions.since "5.2" and text
    or (text:gsub("\n+%(", " ("):gsub(";[;%s]*;", ";\n"))
end

return generate
