-- The bytecode view, end to end: its code against luac's, and its counts
-- against what each program must do.
local build = require "support.build"
local engines = require "support.engines"

local luac = build.stock_lua:gsub("lua([^/]*)$", "luac%1")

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

-- luac writes the k flag as a suffix, as a last operand of 0 or 1, or not at
-- all, depending on the opcode. Ours is always a last word "k".
local flag_is_operand = {
  EQ = true, LT = true, LE = true, EQK = true, EQI = true, LTI = true,
  LEI = true, GTI = true, GEI = true, TEST = true, TESTSET = true,
  MMBINI = true, MMBINK = true,
}

local function in_our_form(opcode, operands)
  if flag_is_operand[opcode] then
    return (operands:gsub(" 0$", " -"):gsub(" 1$", " k"):gsub(" %-$", ""))
  end
  return (operands:gsub("k$", " k"))
end

local function compare_with_luac(source)
  local text, profile = show(source, "--function", "main chunk")
  local code = parse_view(text)
  local listed = profile.workspace:succeed { luac, "-l", "-p", "app.lua" }
  local main, size = listed.output:match "^\n(.-\n)\n" or listed.output, 0
  local row = "\t(%d+)\t%[(%d+)%]\t(%w+) *\t([^\n]*)"
  for at, line, opcode, rest in main:gmatch(row) do
    size = size + 1
    local ours, where = code[tonumber(at)], at .. " " .. opcode
    local operands, comment = rest:match "^([^\t]*)(.*)"
    assert.same({ opcode, tonumber(line) }, { ours.opcode, ours.line }, where)
    assert.equal(in_our_form(opcode, operands),
      (ours.operands:gsub(" ;.*", "")), where)
    assert.equal(comment:match "to (%d+)$", ours.operands:match "; to (%d+)$",
      where)
    local constant = ours.operands:match '; (".*")$'
    assert(not constant or comment:find(constant, 1, true), where)
  end
  assert.equal(size, #code)
  return code
end

describe("the bytecode view", function()
  it("has luac's opcodes, operands, lines and jumps", function()
    local code = compare_with_luac [[
      local a, b, f, s, none = 7, -3, 2.0, "text", nil
      local t = { 1, 2.5, x = true, y = false, [a] = b, ... }
      global = t.x and t[1] or t[a]
      t.x, t[1], t[a] = 1, "one", s:len()
      local r = a + 1, a - 1, a + 0.5, a - 0.5, a * 3, a % 3, a ^ 3, a / 3
      r = a // 3, a & 3, a | 3, a ~ 3, a >> 2, 2 << a, 3 * a, 2 + a
      r = a + b, a - b, a * b, a % b, a ^ b, a / b, a // b
      r = a & b, a | b, a ~ b, a << b, a >> b, -a, ~a, not a, #s, s .. a
      r = a == b, a < b, a <= b, a == "k", a ~= -1, a < 1, a <= 1, a > 1, a >= 1
      r = none or f
      for i = 1, 2 do r = i end
      for _, v in pairs(t) do r = function() return v end end
      do local closed <close> = nil end
      if none then return r end
      return tostring(r)
    ]]
    local seen, kinds = {}, 0
    for _, instruction in ipairs(code) do
      kinds = kinds + (seen[instruction.opcode] and 0 or 1)
      seen[instruction.opcode] = true
    end
    assert(kinds >= 75, kinds .. " opcodes were compared")
  end)

  it("counts a numeric loop, and a jump after a test when taken", function()
    local code = code_of [[
      local n = 0
      for i = 1, 30 do
        if i % 3 == 0 then n = n + 1 end
      end
      for _ = 1, 0 do n = 0 end
    ]]
    assert.same({ 1, 1 }, counts(code, "FORPREP"))
    assert.same({ 30, 0 }, counts(code, "FORLOOP"))
    assert.same({ 30 }, counts(code, "EQI"))
    assert.same({ 20 }, counts(code, "JMP"))
    assert.same({ 10 }, counts(code, "ADDI"))
  end)

  it("counts both outcomes of a comparison that is a value", function()
    local code = code_of "for i = 1, 10 do local _ = i > 3 end"
    assert.same({ 7 }, counts(code, "JMP"))
    assert.same({ 3 }, counts(code, "LFALSESKIP"))
    assert.same({ 7 }, counts(code, "LOADTRUE"))
  end)

  it("counts MMBIN only when the arithmetic before it fails", function()
    local code = code_of [[
      local function same(x) return x end
      local object = setmetatable({}, { __add = same, __mul = same })
      for i = 1, 12 do
        local x = i <= 5 and object or i
        local _, _, _ = x + i, x + 1, x * 2.5
      end
    ]]
    for _, opcode in ipairs { "ADD", "ADDI", "MULK" } do
      assert.same({ 12 }, counts(code, opcode), opcode)
    end
    for _, opcode in ipairs { "MMBIN", "MMBINI", "MMBINK" } do
      assert.same({ 5 }, counts(code, opcode), opcode)
    end
  end)

  it("counts EXTRAARG with the instruction that it extends", function()
    local code = code_of(("for _ = 1, 6 do local _ = { %s } end")
      :format(("1, "):rep(350)))
    -- One for NEWTABLE, and one for the SETLIST that starts past item 255.
    assert.same({ 6, 6 }, counts(code, "EXTRAARG"))
  end)

  it("counts a generic loop once more than its body", function()
    local code = code_of [[
      for _ = 1, 3 do
        for _ in ipairs { 1, 2, 3, 4 } do end
        for _ in pairs {} do end
        for i in ipairs { 1, 2, 3, 4 } do if i == 2 then break end end
      end
    ]]
    assert.same({ 3, 3, 3 }, counts(code, "TFORPREP"))
    assert.same({ 15, 3, 6 }, counts(code, "TFORCALL"))
    assert.same({ 15, 3, 6 }, counts(code, "TFORLOOP"))
  end)

  it("does not count TFORLOOP after an iterator that fails", function()
    local code = code_of([[
      local function step(_, i) return assert(i < 4) and i + 1 end
      local function loop() for _ in step, nil, 0 do end end
      assert(not pcall(loop))
    ]], "app.lua:2")
    assert.same({ 5 }, counts(code, "TFORCALL"))
    assert.same({ 4 }, counts(code, "TFORLOOP"))
  end)

  it("does not count TFORCALL after a TFORPREP that fails", function()
    local code = code_of([[
      local function loop(closing) for _ in next, { 1 }, nil, closing do end end
      for i = 1, 5 do pcall(loop, i > 2 and "not closable") end
    ]], "app.lua:1")
    assert.same({ 5 }, counts(code, "TFORPREP"))
    assert.same({ 4 }, counts(code, "TFORCALL"))
    assert.same({ 4 }, counts(code, "TFORLOOP"))
  end)

  it("counts a generic loop whose iterator yields", function()
    local code = code_of([[
      local function step(t, i) coroutine.yield() return (next(t, i)) end
      local function loop() for _ in step, { 1, 2, 3, 4 } do end end
      local thread = coroutine.create(loop)
      while coroutine.resume(thread) do end
    ]], "app.lua:2")
    assert.same({ 5 }, counts(code, "TFORCALL"))
    assert.same({ 5 }, counts(code, "TFORLOOP"))
  end)

  it("counts the jump after a comparison that yields", function()
    local code = code_of([[
      local meta = { __lt = function(_, i) coroutine.yield() return i > 7 end }
      local function loop(object)
        for i = 1, 10 do if object < i then meta.last = i end end
      end
      local thread = coroutine.create(loop)
      while coroutine.resume(thread, setmetatable({}, meta)) do end
    ]], "app.lua:2")
    assert.same({ 10 }, counts(code, "LT"))
    assert.same({ 7 }, counts(code, "JMP"))
    assert.same({ 3 }, counts(code, "SETTABUP"))
  end)

  it("stops counting at an error and at a tail call", function()
    local code = code_of([[
      local function get(t) return type(t.x) end
      for i = 1, 9 do pcall(get, i > 4 and {} or nil) end
    ]], "app.lua:1")
    assert.same({ 9 }, counts(code, "GETFIELD"))
    assert.same({ 5 }, counts(code, "TAILCALL"))
    assert.same({ 0 }, counts(code, "RETURN"))
  end)

  it("adds an opcode up over every function", function()
    local text = show [[
      local function square(x) return x * x end
      for i = 1, 1200 do local _ = square(i) * i end
    ]]
    assert.equal("2,400", text:match "\n *([%d,]+) [^\n]* MUL\n")
  end)

  it("lists stripped code without lines", function()
    local text = show [[
      load(string.dump(function(x) return -x end, true))(1)
    ]]
    assert.matches("source and instructions\n +1 [^\n]* 1  UNM ", text)
  end)
end)
