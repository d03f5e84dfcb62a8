-- Attaching to a program that a test has started.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local assert = require "luassert"
local build = require "support.build"
local busted = require "busted"
local hosts = require "support.hosts"
local lfs = require "lfs"

local attach = {}

attach.is_root = lfs.attributes("/proc/self/stat", "uid") == 0

do
  local yama <close> = io.open "/proc/sys/kernel/yama/ptrace_scope"
  attach.yama_scope = yama and yama:read "n" or 0
end

local function is_allowed()
  return attach.yama_scope <= (attach.is_root and 2 or 0)
end

-- These declare a test only where it may read another process, or is root.
function attach.it(...)
  (is_allowed() and busted.it or busted.pending)(...)
end

function attach.it_as_root(...)
  (attach.is_root and busted.it or busted.pending)(...)
end

-- The options of `setpriv` that make root a user with no rights.
attach.as_nobody = { "--reuid=65534", "--regid=65534", "--clear-groups" }

-- Another user may be unable to reach the build. This is a copy of the command
-- and the remote engine in a `folder` that anyone may use, until it is closed.
function attach.open_copy()
  local workspace = Workspace.new()
  local folder = workspace:succeed({ "mktemp", "-d" }).output:match "%S+"
  workspace:succeed {
    "sh", "-c", 'cd "$0" && cp -r --parents bin/lineprof lib/lineprof/remote '
      .. '"$1" && chmod -R a+rwX "$1"', hosts.build_directory, folder,
  }
  return setmetatable({ folder = folder, command = folder .. "/bin/lineprof" },
    { __close = function() workspace:succeed { "rm", "-r", folder } end })
end

-- The path of something that tests/remote/ builds.
function attach.target(name)
  return hosts.build_directory .. "/tests/remote/" .. name
end

-- The system's interpreter, or else the one that the tests build.
function attach.interpreter(version)
  local built = hosts.build_directory .. "/tests/lua/lua" .. version
  return lfs.attributes(built) and built or "lua" .. version
end

-- Starts a command among `files`, and returns once it has made a file "ready".
function attach.serve(files, command)
  local server = hosts.start(Workspace.new(files), command)
  server:await_file "ready"
  return server
end

-- Leaves the server next to nothing of a processor, so that it is slow to get
-- to a stop, until the rival that this returns has ended.
function attach.starve(server)
  local workspace, id = server.workspace, server.process_id
  local processor =
    workspace:read("/proc/self/status"):match "Cpus_allowed_list:%s*(%d+)"
  workspace:succeed { "taskset", "-pc", processor, id }
  workspace:succeed { "chrt", "--idle", "-p", "0", id }
  return hosts.start(Workspace.new(), {
    "taskset", "-c", processor, build.stock_lua, "-e", "repeat until false",
  })
end

-- Starts `lineprof attach` with these words before the server's id.
function attach.start(server, words)
  local command = hosts.prefixed({ build.command, "attach" }, words)
  table.insert(command, server.process_id)
  return hosts.start(Workspace.new(), command)
end

local function record(server, meanwhile, accept, ...)
  local recorder <close> = attach.start(server,
    { "-o", "out", "--every", "0.05", "--rate", "1000", ... })
  local path = recorder.workspace:path "out"
  recorder:await("a profile to its liking", function()
    meanwhile()
    return recorder.workspace:has "out"
      and accept(Profile.load(server.workspace, path))
  end)
  local result = recorder:end_by "INT"
  assert(result.status == 0, result.errors)
  return Profile.load(server.workspace, path)
end

-- Records until `accept` likes a snapshot, and ends with Ctrl-C.
function attach.record(server, accept, ...)
  return record(server, function() end, accept, ...)
end

-- The same, with calls of `requests` before, meanwhile and afterwards. Each
-- must return what the first did.
function attach.record_under_load(server, requests, accept, ...)
  local expected = requests()
  local function check() assert.same(expected, (requests())) end
  local profile = record(server, check, accept, ...)
  check()
  return profile
end

-- For `record`: there are that many samples.
function attach.samples(count)
  return function(profile) return profile.samples >= count end
end

-- The total time of the functions with that name, which may be none.
function attach.time_in(profile, name)
  local sum = 0
  for _, row in ipairs(profile.functions) do
    if row.name == name then sum = sum + row.total_ns end
  end
  return sum
end

-- For `record`: each of these functions has had 50 ms.
function attach.seen(...)
  local names = { ... }
  return function(profile)
    for _, name in ipairs(names) do
      if attach.time_in(profile, name) < 5e7 then return false end
    end
    return profile.samples >= 100
  end
end

-- For `record`: the lines of a file have had 0.2 s of their own.
function attach.worked_in(name)
  return function(profile)
    local sum = 0
    for _, file in ipairs(profile:files_named(name)) do
      for _, line in ipairs(file.lines) do sum = sum + line.self_ns end
    end
    return sum > 2e8
  end
end

-- Returns the stacks as names without their places, such as "main chunk;f".
function attach.stacks(profile)
  local stacks = {}
  for stack in profile:listing("--format", "folded"):gmatch "([^\n]*) %d+\n" do
    stacks[stack:gsub(" %([^;]*:%d+%)", ""):gsub(" %([^;]*%.lua%)", "")] = true
  end
  return stacks
end

return attach
