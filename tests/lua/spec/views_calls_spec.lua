-- The functions and tree views of real runs, and what the views refuse.
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"

local fibonacci = [[
local function fib(n)
  if n < 2 then return n end
  local a = fib(n - 1)
  return a + fib(n - 2)
end
fib(10)
fib(5)
]]

-- Each half of the coroutine works for many samples.
local resumed_twice = [[
local function spin()
  local deadline = os.clock() + 0.08
  while os.clock() < deadline do for _ = 1, 1000 do end end
end
local function body()
  spin()
  coroutine.yield()
  spin()
end
local thread = coroutine.create(body)
coroutine.resume(thread)
coroutine.resume(thread)
]]

-- Returns each row of a call tree as its path, with " / " between the labels.
local function paths_of(text)
  local rows = text:match "self %a+  function\n(.-\n)\n"
  local label_column = #text:match "\n([^\n]*self %a+  )function\n"
  local paths, stack = {}, {}
  for row in rows:gmatch "[^\n]+" do
    local guides, label = row:sub(label_column + 1):match "^([-|` ]*)(.*)"
    local depth = #guides // 2 + 1
    stack[depth] = label:gsub(" %(app.lua[:%d]*%)", "")
    paths[table.concat(stack, " / ", 1, depth)] = true
  end
  return paths
end

engines.describe("views", function(engine)
  it("count a recursive function's calls, from each line", function()
    local text = engine:profile(fibonacci)
      :listing("--format", "functions", "--function", "fib")
    -- fib(n) makes 2 * F(n + 1) - 1 calls: 177 and 15. The two inner lines
    -- make the same number.
    local all, inner = "192", "95"
    if engine.name == "hook" then all, inner = "192/2", "95/0" end
    assert.matches("function\n *" .. all .. " ", text)
    local callers, callees = text:match "called by(\n.*\n)[^\n]*calls to(\n.*)"
    for _, line in ipairs { 3, 4 } do
      assert.matches(("\n *%s +%%- +fib %%(app.lua:1%%), line %d, recursive\n")
        :format(inner, line), callers)
      assert.matches(("\n *%s +%%- +line %d %%-> fib")
        :format(inner, line), callees)
    end
    assert.matches("\n +1 [^\n]*main chunk %(app.lua%), line 6\n", callers)
    assert.matches("\n +1 [^\n]*main chunk %(app.lua%), line 7\n", callers)
  end)

  it("put a coroutine under each line that resumed it", function()
    local text = engine:profile(resumed_twice)
      :listing("--format", "tree", "--all")
    local found = {}
    for path in pairs(paths_of(text)) do
      local resumed, called = path:match(
        "^main chunk / line (%d+) %-> coroutine.resume / [^/]+ / "
        .. "line (%d+) %-> spin$")
      if resumed then found[tonumber(resumed)] = tonumber(called) end
    end
    assert.same({ [11] = 6, [12] = 8 }, found, text)
  end)
end)

describe("a view", function()
  local function refusal(setting, ...)
    local workspace = Workspace.new { ["app.lua"] = fibonacci }
    workspace:succeed(engines.hook:lua_with("quiet," .. setting, { "app.lua" }))
    local words = { build.command, "report", ... }
    words[#words + 1] = "app.lua.lineprof"
    local result = workspace:run(words)
    assert.same({ 2, "" }, { result.status, result.output })
    return result.errors
  end

  it("names the engine that measures what it lacks", function()
    assert.matches("engine dispatch", refusal("engine=hook", "-f", "bytecode"))
    assert.matches("engine dispatch or hook",
      refusal("engine=sample", "-f", "functions", "--sort", "calls"))
    assert.matches("with %-%-memory",
      refusal("engine=hook", "-f", "functions", "--sort", "bytes"))
  end)

  it("refuses an unknown function or key", function()
    assert.matches("no function that ran matches 'fob'",
      refusal("engine=hook", "-f", "tree", "--function", "fob"))
    assert.matches("self, total, calls",
      refusal("engine=hook", "-f", "functions", "--sort", "size"))
  end)
end)
