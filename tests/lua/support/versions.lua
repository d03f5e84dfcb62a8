-- What the specs need to run on every version of Lua.
local build = require "support.build"
local busted = require "busted"

local versions = {}

-- Whether the programs run on that version or a later one.
function versions.since(version) return build.version >= version end

-- Declares a test of something that older versions do not have.
function versions.it_since(version, ...)
  if versions.since(version) then busted.it(...) end
end

local with_finalizer = "(function(p, f) getmetatable(p).__gc = f return p end)"
  .. "(newproxy(true), %1)"

-- Lua 5.1 has other spellings for two things that many programs need. It loads
-- strings with `loadstring`, and gives finalizers only to userdata.
function versions.translate(program)
  if versions.since "5.2" then return program end
  return (program:gsub("%f[%w_.]load%f[^%w_]", "loadstring")
    :gsub("setmetatable%({}, { __gc = (.-) }%)", with_finalizer))
end

return versions
