-- `lineprof exec`, on small applications that know nothing of lineprof.
local Profile = require "support.profile"
local Server = require "support.server"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local systems = require "support.systems"

local exec = hosts.exec
local direct = hosts.application "direct"
local loader = hosts.application "loader"
local plugin = hosts.application "libapplication_plugin.so"

local app = [[
local sum = 0
for index = 1, 30 do
  sum = sum + index
end
print(sum)
]]

local function new_workspace(text)
  return Workspace.new { ["app.lua"] = text or app }
end

local function check_profile(workspace, name)
  local profile = Profile.load(workspace, name)
  assert.equal("dispatch", profile.engine)
  assert.same({ 1, 31, 30, [5] = 1 }, profile:nonzero_hits "app.lua")
end

local function check_quiet_run(command)
  local workspace = new_workspace()
  local result = workspace:succeed(command)
  assert.same({ "465\n", "" }, { result.output, result.errors })
  assert.same({ "out" }, workspace:list "^out")
  check_profile(workspace, "out")
end

local function quietly(...)
  return exec { "-q", "-o", "out", "--", ... }
end

-- Returns the path of a copy of the command, with or without the library.
local function install(workspace, prefix, with_library)
  workspace:succeed { "mkdir", "-p", prefix .. "/bin", prefix .. "/lib" }
  workspace:succeed { "cp", build.command, prefix .. "/bin" }
  if with_library then
    workspace:succeed {
      "ln", "-s", hosts.build_directory .. "/lib/lineprof", prefix .. "/lib",
    }
  end
  return workspace:path(prefix .. "/bin/lineprof")
end

describe("exec profiles", function()
  it("an application, under its name, with a summary", function()
    local workspace = new_workspace()
    local result = workspace:succeed(exec { direct, "run", "app.lua" })
    assert.equal("465\n", result.output)
    assert.matches("lineprof report .*direct%.lineprof", result.errors)
    check_profile(workspace, "direct.lineprof")
  end)

  it("a plug-in, which is unloaded afterwards", function()
    check_quiet_run(quietly(loader, plugin, "run", "app.lua"))
  end)

  it("a state that is never closed", function()
    check_quiet_run(quietly(direct, "leave-open", "app.lua"))
  end)

  it("a state that outlives its plug-in", function()
    local command = quietly(loader, plugin, "leave-open", "app.lua")
    -- The only pointer to the state went with the plug-in.
    command.environment = { ASAN_OPTIONS = "detect_leaks=0" }
    check_quiet_run(command)
  end)

  it("an application whose RUNPATH has the system's Lua", function()
    check_quiet_run(quietly(hosts.application "runpath", "run", "app.lua"))
  end)

  it("from an installation with spaces in its path", function()
    local command = quietly(direct, "run", "app.lua")
    command[1] = install(Workspace.new(), "my own tools", true)
    check_quiet_run(command)
  end)

  it("many states, in files that add up", function()
    local workspace = new_workspace()
    local command = exec { "-o", "out", direct }
    for _ = 1, 20 do
      table.move({ "run", "app.lua" }, 1, 2, #command + 1, command)
    end
    assert.matches("20 saved", workspace:succeed(command).errors)
    local names = workspace:list "^out"
    assert.equal(20, #names)
    workspace:succeed { build.command, "merge", "-oall", table.unpack(names) }
    assert.same({ 20, 620, 600, [5] = 20 },
      Profile.load(workspace, "all"):nonzero_hits "app.lua")
    assert.matches("2 saved.*an earlier run", workspace:succeed(exec {
      "-o", "out", direct, "run", "app.lua", "run", "app.lua",
    }).errors)
  end)

  it("each program that a shell script starts", function()
    local workspace = new_workspace()
    workspace:succeed(quietly("sh", "-c",
      '"$0" run app.lua; "$0" run app.lua; true', direct))
    local names = workspace:list "^out%.%d+$"
    assert.equal(2, #names)
    check_profile(workspace, names[1])
    check_profile(workspace, names[2])
  end)

  it("into the first directory, though the application leaves it", function()
    local workspace = new_workspace()
    workspace:succeed(exec {
      "--listing", "listing", direct, "directory", "/", "run",
      workspace:path "app.lua",
    })
    check_profile(workspace, "direct.lineprof")
    assert.matches("sum = sum + index", workspace:read "listing", 1, true)
  end)

  it("a daemon that makes its state later", function()
    local workspace = new_workspace()
    local result =
      workspace:succeed(quietly(direct, "daemon", "go", "run", "app.lua"))
    workspace:write("go", "")
    assert.matches("left processes running.*out%.PID", result.errors)
    check_profile(workspace, Server.await({ workspace = workspace }, "a file",
      function() return workspace:list("^out%.%d+$")[1] end))
  end)

  -- Only root can become another user, who may be unable to reach the build.
  local is_root = require("lfs").attributes("/proc/self/stat", "uid") == 0
  local it_as_root = is_root and it or pending

  it_as_root("an application that becomes another user", function()
    local workspace = new_workspace()
    local open = workspace:succeed({ "mktemp", "-d" }).output:match "[^\n]+"
    finally(function() workspace:succeed { "rm", "-r", open } end)
    workspace:succeed { "install", "-m", "644", "app.lua", open }
    local function run_with_mode(mode)
      workspace:succeed { "chmod", mode, open }
      local result = workspace:succeed(exec {
        "-q", "-o", open .. "/out", direct, "user", "65534", "run",
        open .. "/app.lua", environment = { ASAN_OPTIONS = "detect_leaks=0" },
      })
      assert.equal("465\n", result.output)
      return result.errors
    end
    assert.matches("no profile was saved.*changes user", run_with_mode "755")
    assert.equal("", run_with_mode "777")
    assert.equal(30,
      Profile.load(workspace, open .. "/out"):line(3, open .. "/app.lua").hits)
  end)

  it_as_root("no program that gains privileges, and says which", function()
    local workspace = new_workspace()
    local open = workspace:succeed({ "mktemp", "-d" }).output:match "[^\n]+"
    finally(function() workspace:succeed { "rm", "-r", open } end)
    workspace:succeed { "chmod", "777", open }
    workspace:succeed { "install", "-Dt", open .. "/bin", build.command }
    workspace:succeed { "mkdir", "-p", open .. "/lib/lineprof" }
    for cause, grant in pairs {
      ["file capabilities"] = { "setcap", "cap_net_bind_service=ep" },
      ["set%-user%-ID"] = { "chmod", "u+s" },
    } do
      local program = open .. "/" .. grant[1]
      workspace:succeed { "cp", "/bin/true", program }
      workspace:succeed { grant[1], grant[2], program }
      assert.matches(cause, workspace:succeed({
        "setpriv", "--reuid=65534", open .. "/bin/lineprof", "exec",
        "-o", open .. "/out", program,
        environment = { ASAN_OPTIONS = "detect_leaks=0" },
      }).errors)
    end
  end)
end)

describe("exec passes on", function()
  it("input, arguments and the exit status", function()
    local workspace = new_workspace 'io.write(io.read "a") os.exit(2)'
    local command = exec { "-q", direct, "run", "app.lua", "--help" }
    command.input = "some\0input"
    assert.same({ status = 2, output = "some\0input", errors = "" },
      workspace:run(command))
  end)

  it("the loader's path, and leaves no temporary file", function()
    local workspace = Workspace.new { ["temporary/kept"] = "" }
    local command = exec { "printenv", "LD_LIBRARY_PATH" }
    command.environment =
      { LD_LIBRARY_PATH = "/own", TMPDIR = workspace:path "temporary" }
    assert.matches("/lib/lineprof:/own\n$", workspace:succeed(command).output)
    assert.same({ "kept" }, workspace:list("", "temporary"))
  end)

  it("which signals are ignored and blocked", function()
    local workspace = Workspace.new()
    local function signals(command)
      return workspace:succeed(hosts.prefixed({
        "env", "--ignore-signal=CHLD,HUP", "--block-signal=USR2",
      }, command)).output
    end
    local probe = { "grep", "^Sig[BI]", "/proc/self/status" }
    assert.equal(signals(probe), signals(exec(probe)))
  end)

  local waiting = app .. 'io.open("ready", "w"):close() io.read()'

  for name, number in pairs { TERM = 15, HUP = 1 } do
    it("SIG" .. name .. ", and ends by it too", function()
      local workspace = new_workspace(waiting)
      local server <close> =
        hosts.start(workspace, quietly(direct, "run", "app.lua"))
      server:await_file "ready"
      assert.equal(number, server:end_by(name, number).signal)
      assert.equal(30, Profile.load(workspace, "out"):line(3).hits)
    end)
  end

  it("a signal that the application handles", function()
    local server <close> = hosts.start(Workspace.new(), exec {
      "sh", "-c", "trap 'exit 7' USR1; : >ready; while :; do sleep 0.01; done",
    })
    server:await_file "ready"
    assert.equal(7, server:end_by("USR1").status)
  end)

  it("a fatal signal, and says that nothing was saved", function()
    local workspace = new_workspace [[
      io.open("id", "w"):write(io.open("/proc/self/stat"):read "n"):close()
      os.rename("id", "ready")
      io.read()
    ]]
    local server <close> =
      hosts.start(workspace, exec { direct, "run", "app.lua" })
    server:await_file "ready"
    server.process_id = workspace:read "ready"
    local result = server:end_by("KILL", 9)
    assert.equal(9, result.signal)
    assert.matches("no profile was saved.*%-%-every", result.errors)
  end)
end)

describe("exec on a terminal", function()
  -- `script` gives it a terminal, on which the test types. The shell in between
  -- has job control, and outlives its job.
  local function start(workspace, words)
    workspace:write("job.sh", ([[
set -m; trap : INT
env --default-signal "$LINEPROF_COMMAND" exec -q -o out -- %s
echo $? >status.new; mv status.new status
read -r _ && fg
]]):format(words))
    local server = hosts.start(workspace, {
      "script", "-qc", "bash job.sh", "/dev/null",
      environment = { LINEPROF_COMMAND = build.command, DIRECT = direct },
    })
    server:await_file "ready"
    return server
  end

  local function status_after(server, keys)
    server.input:write(keys):flush()
    server:await_file "status"
    return server.workspace:read "status"
  end

  local waiting = app .. [[
io.open("id", "w"):write(io.open("/proc/self/stat"):read "n"):close()
os.rename("id", "ready")]]
  local application = '"$DIRECT" leave-open app.lua wait 60000'

  it("passes Ctrl-C to a child with a process group of its own", function()
    local workspace = new_workspace(waiting)
    local server <close> = start(workspace, "timeout 60 " .. application)
    assert.equal("130\n", status_after(server, "\3"))
    local saved = workspace:list("^out%.%d+$")[1]
    assert.equal(30, Profile.load(workspace, saved):line(3).hits)
    server:wait()
  end)

  local prefixes = { ["its own"] = "timeout 60 ", ["the job's"] = "" }
  for name, prefix in pairs(prefixes) do
    it(("stops and continues a child in %s group"):format(name), function()
      local workspace = new_workspace(waiting)
      local server <close> = start(workspace, prefix .. application)
      local function await_state(state)
        server:await("state " .. state, function()
          local path = ("/proc/%s/stat"):format(workspace:read "ready")
          return workspace:read(path):find("%) " .. state)
        end)
      end
      assert.equal("148\n", status_after(server, "\26"))
      await_state "T"
      server:go_on()
      await_state "S"
      server.input:write "\3":flush()
      server:wait()
      assert.equal(1, #workspace:list "^out")
    end)
  end
end)

describe("exec falls back to the remote engine", function()
  -- It lasts until line 3 has had some CPU time.
  local busy = [[
local x = 1.5
repeat for _ = 1, 1e5 do
  x = x / 3 * 3 / 3 * 3 / 3 * 3 / 3 * 3
end until os.clock() > 0.4
print "ran"
]]

  -- LeakSanitizer cannot trace an application that lineprof is tracing. This
  -- reaches only that application, and not the command.
  local traceable = "ASAN_OPTIONS=detect_leaks=0"

  local function check_sampled(workspace, name)
    local profile = Profile.load(workspace, name)
    assert.equal("remote", profile.engine)
    assert.equal(3, hosts.busiest_line(profile, "app.lua"))
    return profile
  end

  -- Returns its advice on how to get counts.
  local function advice(workspace, ...)
    local result = workspace:succeed(exec { "--rate=1000", "-oout", ... })
    assert.equal("ran\n", result.output)
    check_sampled(workspace, "out")
    return assert(result.errors:match(
      "^lineprof: '[^\n]*' has a Lua that exec cannot replace, so the remote "
      .. "engine samples it from outside%. ([^\n]*)\n.*lineprof report out\n$"),
      result.errors)
  end

  it("for a static Lua, also behind launchers or a shell", function()
    for _, launchers in ipairs {
      {}, { "env", "A=1", "timeout", "60" }, { "sh", "-c", '"$@"; :', "sh" },
    } do
      assert.matches("Lua 5%.4 linked in statically.*lineprof run %-%-lua 5%.4",
        advice(new_workspace(busy), table.unpack(
          hosts.prefixed(launchers, { build.stock_lua, "app.lua" }))))
    end
  end)

  it("and says so if the application ends before any sample", function()
    local result = new_workspace "":succeed(exec { build.stock_lua, "-v" })
    assert.matches("there is no profile: .*no script was seen to run",
      result.errors)
  end)

  it("for a Lua script", function()
    local workspace = new_workspace(busy)
    workspace:write("tool", "#!" .. build.stock_lua .. "\ndofile 'app.lua'")
    workspace:succeed { "chmod", "+x", "tool" }
    assert.matches("a Lua script.*lineprof run", advice(workspace, "./tool"))
  end)

  it("where env takes the loader's path away", function()
    assert.matches("Put 'env'.* before 'lineprof exec'",
      advice(new_workspace(busy), "env", "-i", traceable, direct, "run",
        "app.lua"))
  end)

  local it_with_rpath =
    systems.it_except { musl = "LD_LIBRARY_PATH comes before an RPATH" }

  it_with_rpath("for an RPATH, and its advice works", function()
    local rpath = hosts.application "rpath"
    local library = assert(
      advice(new_workspace(busy), "env", traceable, rpath, "run", "app.lua")
      :match "RPATH.*'env LD_PRELOAD=(.*)'")
    -- Through a link, because the build's own path may have a space.
    local workspace = new_workspace()
    workspace:succeed { "ln", "-s", library, "wired.so" }
    workspace:succeed(quietly("env",
      ("LD_PRELOAD=%s ./wired.so"):format(build.sanitizer_runtime or ""),
      rpath, "run", "app.lua"))
    check_profile(workspace, "out")
  end)

  it("on request, and passes the exit status on", function()
    local workspace = new_workspace(busy .. "os.exit(5)")
    assert.same({ status = 5, output = "ran\n", errors = "" },
      workspace:run(exec {
        "-qoout", "--rate=1000", "--engine=remote", "env", traceable, direct,
        "run", "app.lua",
      }))
    check_sampled(workspace, "out")
  end)

  it("beside a wired library, under a name of its own", function()
    local workspace = new_workspace(busy)
    workspace:write("wired.lua", app)
    workspace:succeed(exec {
      "-qoout", "--rate=1000", "sh", "-c",
      '"$0" app.lua; exec "$1" run wired.lua', build.stock_lua, direct,
    })
    assert.equal("dispatch", Profile.load(workspace, "out").engine)
    check_sampled(workspace, workspace:list("^out%.%d+$")[1])
  end)

  it("but leaves a Lua that loads the module to that", function()
    local workspace = new_workspace(busy)
    workspace:succeed(exec {
      "-qoout", "--engine=sample", build.stock_lua, "-e",
      "repeat until os.clock() > 0.1", "-llineprof", "app.lua",
      environment = {
        LUA_CPATH = build.module_path, LD_PRELOAD = build.sanitizer_runtime,
      },
    })
    assert.same({ "out" }, workspace:list "^out")
    assert.equal("sample", Profile.load(workspace, "out").engine)
  end)

  it("and obeys the signal that switches recording", function()
    local workspace = new_workspace(
      'io.open("ready", "w"):close() ' .. busy:gsub("0%.4", "100"))
    local server <close> = hosts.start(workspace, exec {
      "-qoout", "--rate=1000", "--every=0.05", "--signal=USR2", build.stock_lua,
      "app.lua",
    })
    server:await_file "ready"
    os.execute "sleep 0.3"
    assert.is_false(workspace:has "out")
    server:signal "USR2"
    server:await("samples", function()
      return workspace:has "out" and Profile.load(workspace, "out").samples > 50
    end)
    assert.equal(15, server:end_by("TERM", 15).signal)
    check_sampled(workspace, "out")
  end)
end)

describe("exec warns before it starts", function()
  -- Returns the warning, which must come before what the application writes.
  local function warning(workspace, ...)
    local result = workspace:succeed(exec { ... })
    assert.same({}, workspace:list "lineprof")
    return assert(result.errors:match(
      "^lineprof: '[^\n]*' %a+ ?%a* be profiled%. ([^\n]*)\n.*" ..
      "lineprof: no Lua state was seen in [^\n]*no profile%.\n$"),
      result.errors), result.output
  end

  it("a static Lua, when only counts will do", function()
    assert.matches("linked in statically", (warning(new_workspace(),
      "--engine=dispatch", build.stock_lua, "-e", "io.stderr:write 'ran\\n'")))
  end)

  it("a renamed Lua, which gets no wired one beside it", function()
    local text, output = warning(Workspace.new(), "--engine=dispatch",
      hosts.application "renamed")
    assert.matches("uses libownlua54.so.0,.*/lib/lua/5.4/lineprof.so", text)
    assert.equal("alone\n", output)
  end)

  it("Python", function()
    local workspace = Workspace.new()
    workspace:succeed { "cp", "/bin/true", "python3" }
    assert.matches("python3 %-m lineprof", (warning(workspace, "./python3")))
  end)
end)

describe("exec warns, while the application runs,", function()
  local function await_warning(pattern, command)
    local workspace = Workspace.new()
    local server <close> = hosts.start(workspace,
      hosts.prefixed({ "sh", "-c", 'exec "$@" 2>errors', "sh" }, exec(command)))
    server:await(pattern, function()
      return workspace:has "errors" and workspace:read("errors"):find(pattern)
    end)
    assert.equal(0, server:wait().status)
  end

  local it_with_cat = systems.it_except { any = "cat is for another system" }

  it_with_cat("of another Lua that it has loaded since", function()
    await_warning("cat' .* profiled. It uses libownlua54", {
      "--engine=dispatch", "sh", "-c",
      'ln -s "$0" own && LD_PRELOAD="$1 ./own" exec cat',
      hosts.application "libownlua54.so.0", build.sanitizer_runtime or "",
      environment = { ASAN_OPTIONS = "detect_leaks=0" },
    })
  end)

  it("that no state was seen so far", function()
    await_warning("no Lua state was seen in '[^']*cat' so far", { "cat" })
  end)
end)

describe("exec explains that it saw no state in", function()
  local function explanation(workspace, ...)
    local result = workspace:succeed(exec { "-q", ... })
    assert.matches("^lineprof: no Lua state was seen in [^\n]*\n$",
      result.errors)
    assert.same({}, workspace:list "lineprof")
    return result.errors, result.output
  end

  it("a static Lua, of which -q kept it from warning", function()
    local text, output =
      explanation(new_workspace(), "--engine=hook", build.stock_lua, "app.lua")
    assert.matches("linked in statically", text)
    assert.equal("465\n", output)
  end)

  it("a shell script", function()
    local workspace = Workspace.new { wrapper = "#!/bin/sh\n" }
    workspace:succeed { "chmod", "+x", "wrapper" }
    assert.matches("nothing that it started",
      (explanation(workspace, "./wrapper")))
  end)

  it("applications that had no use for Lua", function()
    assert.matches("made no state", (explanation(Workspace.new(), direct)))
    assert.matches("direct'.*made no state",
      (explanation(Workspace.new(), "env", direct)))
    assert.matches("plug%-in is switched on",
      (explanation(Workspace.new(), loader)))
  end)
end)

describe("exec refuses", function()
  local function refusal(command)
    local result = new_workspace():run(command)
    assert.same({ 2, "" }, { result.status, result.output })
    assert.matches("^lineprof: [^\n]*\n$", result.errors)
    return result.errors
  end

  it("what it cannot run", function()
    assert.matches("needs an application", refusal(exec { "--" }))
    assert.matches("'absent': No such file", refusal(exec { "absent" }))
    assert.matches("Permission denied.*lineprof run",
      refusal(exec { "./app.lua" }))
  end)

  it("bad options, before it starts anything", function()
    assert.matches("clock", refusal(exec { "--clock", "sun", "echo", "ran" }))
    assert.matches("no/out", refusal(exec { "-o", "no/out", "echo", "ran" }))
  end)

  it("an installation that it cannot use", function()
    local workspace = Workspace.new()
    assert.matches("cannot read the wired Lua",
      refusal { install(workspace, "bare"), "exec", "echo", "ran" })
    assert.matches("no colon",
      refusal { install(workspace, "a:b", true), "exec", "echo", "ran" })
  end)
end)
