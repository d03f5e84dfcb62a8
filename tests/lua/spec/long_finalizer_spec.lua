-- No hook fires in a finalizer, so a long one is as silent as a blocked call,
-- and snapshots are taken from outside while its stack moves.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local engines = require "support.engines"

-- The stack is deep, so a walk over it is long. Lua moves it twice in each
-- round: to make room for the values, and to give that back after the error.
local program = [[
local function fail() error(table.unpack({}, 1, 600000)) end
local function climb(levels)
  if levels > 0 then return 0 + climb(levels - 1) end
  local snapshots, deadline = 0, os.time() + 60
  while snapshots < 12 and os.time() < deadline do
    assert(not pcall(fail))
    snapshots = snapshots + (os.remove "app.lua.lineprof" and 1 or 0)
  end
  return snapshots
end
for _ = 1, 1e7 do end
setmetatable({}, { __gc = function() print(climb(60000)) end })
collectgarbage()
]]

engines.describe_stock("a long finalizer", function(engine)
  it("runs to its end, while snapshots go on", function()
    local workspace = Workspace.new { ["app.lua"] = program }
    -- The C library then unmaps a freed stack, so that reading it faults.
    local result = workspace:succeed(engine:lua_with("quiet,every=0.01", {
      "app.lua", environment = { MALLOC_MMAP_THRESHOLD_ = "131072" },
    }))
    assert.equal("12\n", result.output)
    Profile.load(workspace, "app.lua.lineprof")
  end)
end)
