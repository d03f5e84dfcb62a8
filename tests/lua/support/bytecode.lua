-- Reads the bytecode view of a program that runs under dispatch.
local engines = require "support.engines"

local function number(text)
  return tonumber((text:gsub(",", "")))
end

local function show(source, ...)
  local profile = engines.dispatch:profile(source)
  return profile:listing("--format", "bytecode", "--all", ...), profile
end

-- Returns the instructions in a view of one function.
local function parse_view(text)
  local code, line = {}, nil
  for row in text:match "source and instructions\n(.*)":gmatch "[^\n]+" do
    local count, at, opcode, operands =
      row:match "^     +([%d,]+) [-<%d,.%%~ ]- (%d+)  (%u[%u%d]+) *(.*)"
    if count then
      code[tonumber(at)] = {
        line = line,
        count = number(count),
        opcode = opcode,
        operands = operands,
      }
    else
      line = tonumber(row:match "^ *(%d+) ") or line
    end
  end
  return code
end

local function code_of(source, name)
  return parse_view(show(source, "--function", name or "main chunk"))
end

-- Returns the counts of the instructions with one opcode, in order.
local function counts(code, opcode)
  local found = {}
  for _, instruction in ipairs(code) do
    if instruction.opcode == opcode then
      found[#found + 1] = instruction.count
    end
  end
  return found
end

return { show = show, parse = parse_view, code_of = code_of, counts = counts }
