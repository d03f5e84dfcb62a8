-- A profiled program that runs beside the test, which signals it and reads its
-- files. Nothing waits for a fixed time, only for a condition.
local Profile = require "support.profile"
local Workspace = require "support.workspace"

local Server = {}
Server.__index = Server

local patience_seconds = 30

-- On the program's first line, so that its own lines keep their numbers.
-- `reach(name)` tells the test how far the program has come.
local prelude = ([[
local native = require "native"
local function reach(name)
  local file = assert(io.open("reaching", "w"))
  file:write(native.process_id()) file:close()
  assert(os.rename("reaching", name))
end
]]):gsub("\n", " ")

-- Starts app.lua, and returns once it has called reach "ready". Keep the result
-- in a <close> variable, so that a failed test leaves no process behind.
function Server.start(engine, setting, text)
  local workspace = Workspace.new { ["app.lua"] = prelude .. text }
  local command = engine:lua_with(setting, { "app.lua" })
  local self =
    setmetatable({ workspace = workspace, command = command }, Server)
  self.input, self.collect = workspace:start(command)
  self:await_file "ready"
  self.process_id = workspace:read "ready"
  return self
end

-- Returns the first true value of `condition`.
function Server:await(what, condition)
  local deadline = os.time() + patience_seconds
  repeat
    local value = condition()
    if value then return value end
    os.execute "sleep 0.01"
  until os.time() > deadline
  error(("waited in vain for %s in %s"):format(what, self.workspace.directory))
end

function Server:await_file(name)
  self:await(name, function() return self.workspace:has(name) end)
end

function Server:profile()
  return Profile.load(self.workspace, "app.lua.lineprof")
end

-- Returns the first snapshot that `accept` likes. Every one must be whole.
function Server:await_snapshot(accept)
  self:await_file "app.lua.lineprof"
  return self:await("a snapshot", function()
    local profile = self:profile()
    return (not accept or accept(profile)) and profile
  end)
end

-- Waits until the program's main thread sleeps in a system call.
function Server:await_blocked()
  self:await("a blocked call", function()
    local path = ("/proc/%s/stat"):format(self.process_id)
    return self.workspace:read(path):find "%) S "
  end)
end

-- The module takes a signal only after the program has had its chance.
function Server:await_handler(number)
  self:await("a handler", function()
    local path = ("/proc/%s/status"):format(self.process_id)
    local caught = self.workspace:read(path):match "SigCgt:%s*(%x+)"
    return tonumber(caught, 16) >> (number - 1) & 1 == 1
  end)
end

function Server:signal(name)
  assert(os.execute(("kill -s %s %s"):format(name, self.process_id)))
end

-- Signals, and returns the snapshot that this makes the profiler save.
function Server:toggle(name)
  os.remove(self.workspace:path "app.lua.lineprof")
  self:signal(name)
  return self:await_snapshot()
end

-- Lets the program get past one io.read().
function Server:go_on()
  assert(self.input:write "\n"):flush()
end

-- Closes the program's input and returns its result, as Workspace:run does.
function Server:wait()
  self.ended = true
  return self.collect()
end

-- The input stays open until the end, so that a blocked read stays blocked.
function Server:end_by(name, number)
  self.command.expected_signal = number
  self:signal(name)
  self:await("the end", function()
    return not self.workspace:has("/proc/" .. self.process_id)
  end)
  return self:wait()
end

function Server:__close()
  if not self.ended then
    pcall(self.end_by, self, "KILL", 9)
  end
end

return Server
