-- The bytecode view, end to end: its counts against what each program must do.
local bytecode = require "support.bytecode"

local show, code_of, counts = bytecode.show, bytecode.code_of, bytecode.counts

describe("the bytecode view", function()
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
