-- Each version's instructions, against its own luac and its own count hook.
local build = require "support.build"
local bytecode = require "support.bytecode"
local engines = require "support.engines"
local versions = require "support.versions"

-- luac writes the k flag as a suffix, as a last operand of 0 or 1, or not at
-- all, depending on the opcode. Ours is always a last word "k".
local flag_is_operand = {
  EQ = true, LT = true, LE = true, EQK = true, EQI = true, LTI = true,
  LEI = true, GTI = true, GEI = true, TEST = true, TESTSET = true,
  MMBINI = true, MMBINK = true,
}

local function in_our_form(opcode, operands)
  if versions.since "5.4" and flag_is_operand[opcode] then
    return (operands:gsub(" 0$", " -"):gsub(" 1$", " k"):gsub(" %-$", ""))
  end
  return (operands:gsub("k$", " k"))
end

-- These are listed with the instruction that runs them.
local function is_unfetched(code, at)
  return not versions.since "5.2" and code[at - 1].opcode == "TFORLOOP"
end

local function compare_with_luac(source)
  local text, profile = bytecode.show(source, "--function", "main chunk")
  local code = bytecode.parse(text)
  local listed = profile.workspace:succeed { build.luac, "-l", "-p", "app.lua" }
  local main, size = listed.output:match "^\n(.-\n)\n" or listed.output, 0
  local row = "\t(%d+)\t%[(%d+)%]\t(%w+) *\t([^\n]*)"
  for at, line, opcode, rest in main:gmatch(row) do
    size = size + 1
    local ours, where = code[tonumber(at)], at .. " " .. opcode
    local operands, comment = rest:match "^([^\t]*)(.*)"
    assert.equal(opcode, ours.opcode, where)
    assert(ours.line == tonumber(line) or is_unfetched(code, tonumber(at)),
      where)
    assert.equal(in_our_form(opcode, operands),
      (ours.operands:gsub(" ;.*", "")), where)
    assert.equal(comment:match "to (%d+)$", ours.operands:match "; to (%d+)$",
      where)
    local constant = ours.operands:match '; "(.*)"$'
    -- luac 5.5 leaves a method's name out.
    assert(not constant or comment:find(constant, 1, true)
      or opcode == "SELF" and versions.since "5.5", where)
  end
  assert.equal(size, #code)
  return code
end

local every_kind = [[
local a, b, f, s, none = 7, -3, 2.0, "text", nil
local t = { 1, 2.5, x = true, y = false, [a] = b, ... }
shared = t.x and t[1] or t[a]
t.x, t[1], t[a] = 1, "one", s:len()
local r = a + 1, a - 1, a + 0.5, a - 0.5, a * 3, a % 3, a ^ 3, a / 3, 3 * a
r = a + b, a - b, a * b, a % b, a ^ b, a / b, -a, not a, #s, s .. a, 2 + a
r = a == b, a < b, a <= b, a == "k", a ~= -1, a < 1, a <= 1, a > 1, a >= 1
r = none or f
for i = 1, 2 do r = i end
for _, v in pairs(t) do
  r = function() return v end
end
]] .. (versions.since "5.3" and [[
r = a // 3, a & 3, a | 3, a ~ 3, a >> 2, 2 << a
r = a // b, a & b, a | b, a ~ b, a << b, a >> b, ~a
]] or "") .. (versions.since "5.4" and [[
do local closed <close> = nil end
]] or "") .. [[
if none then return r end
return tostring(r)
]]

local fewest_kinds =
  { ["5.1"] = 36, ["5.2"] = 35, ["5.3"] = 42, ["5.4"] = 75, ["5.5"] = 75 }

describe("the instructions", function()
  it("have luac's opcodes, operands, lines and jumps", function()
    local seen, kinds = {}, 0
    for _, instruction in ipairs(compare_with_luac(every_kind)) do
      kinds = kinds + (seen[instruction.opcode] and 0 or 1)
      seen[instruction.opcode] = true
    end
    assert(kinds >= fewest_kinds[build.version], kinds .. " were compared")
  end)

  it("are counted as each loop and each test must run them", function()
    local code = bytecode.code_of [[
local n = 0
for i = 1, 30 do
  if i % 3 == 0 then n = n * i end
end
for _ in ipairs { 1, 2, 3, 4 } do n = -n end
]]
    assert.same({ 1 }, bytecode.counts(code, "FORPREP"))
    assert.same({ versions.since "5.4" and 30 or 31 },
      bytecode.counts(code, "FORLOOP"))
    assert.equal(20, bytecode.counts(code, "JMP")[1])
    assert.same({ 10 }, bytecode.counts(code, "MUL"))
    assert.same({ 5 }, bytecode.counts(code, "TFORLOOP"))
    assert.same({ 4 }, bytecode.counts(code, "UNM"))
  end)

  -- The offsets of so long a list do not fit in their instructions.
  engines.describe("with operands of their own", function(engine)
    it("leave the hits and the names after them right", function()
      local profile = engine:profile(([[
local list = { %s }
local function after() return #list end
after()
]]):format(("1,"):rep(30000)))
      assert.same({ 1, 2, 1 }, profile:nonzero_hits "app.lua")
      assert.equal(1, profile:function_named("after").calls)
    end)
  end)
end)
