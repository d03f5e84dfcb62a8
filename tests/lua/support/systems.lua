-- Tests that cannot run where scripts/portability runs them.
local build = require "support.build"
local busted = require "busted"

local systems = {}

-- Returns `it`, or what shows a test as pending. `reasons` may have one for
-- "musl" and for "emulator", or one for "any" of the two.
function systems.it_except(reasons)
  local reason = build.system and (reasons[build.system] or reasons.any)
  return function(name, body)
    if reason then
      busted.pending(("%s (skipped: %s)"):format(name, reason), body)
    else
      busted.it(name, body)
    end
  end
end

return systems
