-- No hook fires in a finalizer, so a long one is as silent as a blocked call,
-- and snapshots are taken from outside while its stack moves.
local engines = require "support.engines"

-- Lua frees the frames, and moves the stack, after each overflow.
local program = [[
local function climb(levels)
  if levels == 0 then return 0 end
  return 1 + climb(levels - 1)
end
for _ = 1, 1e7 do end
local snapshots = 0
setmetatable({}, { __gc = function()
  local deadline = os.time() + 30
  while snapshots < 6 and os.time() < deadline do
    assert(climb(100000) == 100000 and not pcall(climb, -1))
    snapshots = snapshots + (os.remove "app.lua.lineprof" and 1 or 0)
  end
end })
collectgarbage()
print(snapshots)
]]

engines.describe_stock("a long finalizer", function(engine)
  it("runs to its end, while snapshots go on", function()
    local _, result = engine:profile(program, "quiet,every=0.01")
    assert.equal("6\n", result.output)
  end)
end)
