-- Programs that are shown another time than the true one, as tests often are.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"

-- It cannot wait for a time, so it waits for the third snapshot.
local program = [[
for _ = 1, 3 do
  repeat
    local sum = 0 for index = 1, 300000 do sum = sum + index % 7 end
  until os.remove "out"
end
print(os.date "%Y")
]]

local clocks = {
  frozen = "2001-01-01 00:00:00",
  ["slowed to nothing"] = "@2001-01-01 00:00:00 x0.000001",
  ["set back"] = "@2001-01-01 00:00:00",
  ["set forward"] = "@2101-01-01 00:00:00",
}

local library = Workspace.new():succeed({
  "faketime", "-f", "+0", "printenv", "LD_PRELOAD",
}).output:match "[^\n]+"

-- The library goes first: after a sanitizer's, it hangs any program.
local function with_clock(time, command)
  local environment = command.environment
  environment.FAKETIME = time
  environment.LD_PRELOAD = library .. " " .. (build.sanitizer_runtime or "")
  environment.ASAN_OPTIONS =
    "verify_asan_link_order=0:" .. (environment.ASAN_OPTIONS or "")
  return command
end

engines.describe_all("a clock", function(engine)
  for name, time in pairs(clocks) do
    it(("that is %s changes only the program's time"):format(name), function()
      local workspace = Workspace.new { ["app.lua"] = program }
      local command = engine:lua_with("quiet,out=out,every=0.05", { "app.lua" })
      local result = workspace:succeed(with_clock(time, command))
      assert.equal(time:match "%d+" .. "\n", result.output)
      local profile = Profile.load(workspace, "out")
      assert.is_true(profile:seconds(3) > 0)
      assert.is_true(profile.elapsed_ns > 0.14e9 and profile.elapsed_ns < 120e9)
    end)
  end
end)
