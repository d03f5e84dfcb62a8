-- What the specs in tests/package/ share.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local assert = require "luassert"
local build = require "support.build"

local packages = {}

packages.consumer = build.source_directory .. "/tests/package/consumer"

-- Runs a line of shell, which must succeed, with the words as $1 and on. It
-- may be a whole build, on a busy machine.
function packages.shell(workspace, line, ...)
  return workspace:succeed({
    seconds = 400, "bash", "-euo", "pipefail", "-c", line, "-", ...
  }).output
end

function packages.lines(text)
  local lines = {}
  for line in text:gmatch "[^\n]+" do lines[#lines + 1] = line end
  return lines
end

packages.version = Workspace.new()
  :read(build.source_directory .. "/include/lineprof/host.h")
  :match '#define LINEPROF_VERSION "(.-)"'

-- Makes `name` a git repository of the project's files as they are now.
function packages.clone(workspace, name)
  packages.shell(workspace, [[
    mkdir "$2"
    git -C "$1" -c safe.directory="$1" ls-files -z --cached --others \
      --exclude-standard |
      tar -C "$1" --null -T - --ignore-failed-read -c | tar -C "$2" -x
    cd "$2"
    git init --quiet
    git add --all
    git -c user.name=test -c user.email= commit --quiet -m test
  ]], build.source_directory, name)
  return workspace:path(name)
end

-- Runs a command that must profile app.lua, in a workspace of its own.
function packages.assert_profiles(engine, command)
  local workspace = Workspace.new { ["app.lua"] = [[
local sum = 0
for index = 1, 1000 do
  sum = sum + index
end
print(sum)
]] }
  assert.equal("500500\n", workspace:succeed(command).output)
  local profile = Profile.load(workspace, "app.lua.lineprof")
  assert.equal(engine, profile.engine)
  assert.same({ 1, 1001, 1000, [5] = 1 },
    profile:nonzero_hits "app.lua")
  return workspace
end

-- The same on the stock interpreter, with only this path for C modules.
function packages.assert_module_profiles(module_path)
  packages.assert_profiles("hook", {
    build.stock_lua, "-l", "lineprof", "app.lua",
    environment = { LINEPROF = "1", LUA_CPATH = module_path },
  })
end

-- Runs a build of examples/embed.c, in which 500 balls move in 200 frames.
function packages.assert_embeds(engine, program, environment)
  local script = build.source_directory .. "/examples/bounce.lua"
  local workspace = Workspace.new()
  workspace:succeed { program, script, environment = environment }
  local profile = Profile.load(workspace, "game.lineprof")
  assert.equal(engine, profile.engine)
  assert.equal(500 * 200, profile:line(12, script).hits)
end

-- Runs a build of consumer/host.c.
function packages.assert_hosts(program, environment)
  local workspace = Workspace.new()
  assert.equal(packages.version .. "\n",
    workspace:succeed({ program, environment = environment }).output)
  assert.same({ 1, 7 }, Profile.load(workspace, "copy.lineprof"):hits "toy")
end

-- The names that a library defines for others. Versions are left off, and so
-- are the stand-ins for functions of the C library.
function packages.exports(workspace, library)
  local table_flag = library:find "%.a$" and "--extern-only" or "--dynamic"
  return packages.lines(packages.shell(workspace, [[
    nm "$1" --defined-only "$2" |
      awk 'NF == 3 && $2 != "A" { sub(/@.*/, "", $3); print $3 }' |
      grep -vxE 'sigaction|signal|__sysv_signal' | sort
  ]], table_flag, library))
end

return packages
