-- What `lineprof attach` must not do to a process, and what it refuses.
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local hosts = require "support.hosts"

local target = attach.target "target5.4"

-- The script says how often `call` was false, with some work between calls.
local function serve_calling(call, program)
  return attach.serve({ ["app.lua"] = ([[
    local failures = 0
    touch "ready"
    repeat
      for _ = 1, 3000 do end
      if not %s then failures = failures + 1 end
    until done()
    say("failures: " .. failures)
  ]]):format(call) }, { program or target, "plain", "app.lua" })
end

-- End any recorder first: LeakSanitizer traces its own process at the exit.
local function check_unharmed(server)
  assert.same({ status = 0, output = "failures: 0\n", errors = "" },
    server:wait())
end

local function status_of(server, field)
  return server.workspace:read(("/proc/%s/status"):format(server.process_id))
    :match(field .. ":%s*(%S+)")
end

local function is_traced(server)
  return status_of(server, "TracerPid") ~= "0"
end

describe("attach does no harm:", function()
  for name, call in pairs {
    ["no wait fails"] = "wait(1)", ["no signal is lost"] = "signal_self()",
  } do
    attach.it(name, function()
      local server <close> = serve_calling(call)
      local profile =
        attach.record(server, attach.samples(800), "--rate", "20000")
      assert.is_true(profile.overhead_ns > 0)
      check_unharmed(server)
    end)
  end

  attach.it("no large write is cut short", function()
    local server <close> = serve_calling "write_much()"
    server:await("the first write", function()
      local path = ("/proc/%s/io"):format(server.process_id)
      return not server.workspace:read(path):find "syscw: 0\n"
    end)
    local profile = attach.record(server, attach.samples(500))
    assert.matches("large writes", profile:all_notes())
    check_unharmed(server)
  end)

  attach.it("the process runs on when lineprof is killed", function()
    local server <close> = serve_calling "signal_self()"
    for round = 1, 15 do
      local recorder <close> =
        attach.start(server, { "-q", "--rate", "20000" })
      os.execute(("sleep 0.0%d"):format(20 + round))
      recorder:end_by("KILL", 9)
      assert.is_false(is_traced(server))
    end
    check_unharmed(server)
  end)

  attach.it("the process stops and continues as a job", function()
    local server <close> = serve_calling "signal_self()"
    local recorder <close> =
      attach.start(server, { "-o", "out", "--every=0.05", "--rate=20000" })
    recorder:await_file "out"
    local function is_stopped() return status_of(server, "State") == "T" end
    for _ = 1, 5 do
      server:signal "STOP"
      server:await("the stop", is_stopped)
      os.execute "sleep 0.02"
      assert.is_true(is_stopped())
      server:signal "CONT"
      server:await("the continuation", function() return not is_stopped() end)
    end
    assert.equal(0, recorder:end_by("INT").status)
    check_unharmed(server)
  end)

  for _, command in ipairs { "attach", "top" } do
    attach.it("Ctrl-Z on " .. command .. " lets a slow thread go", function()
      local server <close> = serve_calling "true"
      local recorder <close> = hosts.start(Workspace.new(),
        { build.command, command, server.process_id })
      local rival <close> = attach.starve(server)
      server:await("a stop that is late", function()
        return is_traced(server) and os.execute "sleep 0.06"
          and is_traced(server)
      end)
      recorder:signal "TSTP"
      os.execute "sleep 0.1"
      rival:end_by("KILL", 9)
      recorder:await("the suspension",
        function() return status_of(recorder, "State") == "T" end)
      assert.is_false(is_traced(server))
      check_unharmed(server)
    end)
  end

  attach.it("two can record one process at once", function()
    local server <close> = serve_calling "signal_self()"
    local other <close> = attach.start(server, { "-q", "--rate=2000" })
    attach.record(server, attach.samples(300))
    assert.equal(0, other:end_by("INT").status)
    check_unharmed(server)
  end)
end)

describe("attach refuses", function()
  local function refusal(command)
    local workspace = Workspace.new()
    local result = workspace:run(command)
    assert.same({ 2, "" }, { result.status, result.output })
    assert.matches("^lineprof: [^\n]*\n$", result.errors)
    assert.same({}, workspace:list "")
    return result.errors
  end

  local function refusal_of(server, ...)
    return refusal(hosts.prefixed(
      { build.command, "attach", "-q", "-d", "0.5", server.process_id },
      { ... }))
  end

  it("a bad command line", function()
    assert.matches("id of one process", refusal { build.command, "attach" })
    assert.matches("pgrep", refusal { build.command, "attach", "redis" })
    assert.matches("'soon' for %-%-duration",
      refusal { build.command, "attach", "-d", "soon", "1" })
    assert.matches("no process 99999999",
      refusal { build.command, "attach", "99999999" })
  end)

  attach.it("an output that it cannot write, at once", function()
    local server <close> = serve_calling "wait(1)"
    assert.matches("no/out", refusal_of(server, "-d", "999", "-o", "no/out"))
  end)

  attach.it("a process with no Lua, and points to its children", function()
    local server <close> =
      attach.serve({}, { "sh", "-c", "(: >ready; exec cat); :" })
    assert.matches("has no Lua in it.*add %-%-children", refusal_of(server))
    assert.matches("nor has any of its children",
      refusal_of(server, "--children"))
  end)

  attach.it("LuaJIT, and names exec", function()
    local server <close> = attach.serve({},
      { "luajit", "-e", 'io.open("ready", "w"):close() io.read()' })
    assert.matches("runs LuaJIT.*lineprof exec", refusal_of(server))
  end)

  attach.it("a Lua that runs nothing", function()
    local server <close> = attach.serve({}, {
      build.stock_lua, "-e", 'io.open("ready", "w"):close()', "-i",
    })
    server:await_blocked()
    assert.matches("has Lua 5.4.*no script was seen to run", refusal_of(server))
  end)

  -- Changed functions end the recording early.
  for part, seconds in pairs { states = "1.5", functions = "60" } do
    attach.it("a Lua with changed " .. part, function()
      local server <close> =
        serve_calling("wait(0)", attach.target("changed_" .. part))
      assert.matches("has a changed layout.*" .. part .. ".*lineprof run",
        refusal_of(server, "--rate", "2000", "-d", seconds))
      check_unharmed(server)
    end)
  end

  attach.it("a process that has a tracer, unless it need not stop", function()
    local server <close> = serve_calling "signal_self()"
    local tracer <close> = hosts.start(Workspace.new(),
      { "strace", "-qq", "-o/dev/null", "-etrace=none", "-p",
        server.process_id })
    server:await("the tracer", function() return is_traced(server) end)
    assert.matches(("tracer %%(process %s%%).*%%-%%-no%%-stop")
      :format(tracer.process_id), refusal_of(server))
    attach.record(server, attach.samples(20), "--no-stop")
  end)

  local function refusal_without(server, ...)
    local copy <close> = attach.open_copy()
    return refusal(hosts.prefixed({ "setpriv", ... }, {
      copy.command, "attach", server.process_id,
      environment = { ASAN_OPTIONS = "detect_leaks=0" },
    }))
  end

  attach.it_as_root("another user's process", function()
    local server <close> = serve_calling "wait(1)"
    assert.matches("no permission.*another user.*sudo",
      refusal_without(server, table.unpack(attach.as_nobody)))
  end)

  attach.it_as_root("root with the capabilities of a container", function()
    local server <close> = serve_calling "wait(1)"
    assert.matches("no permission.*container.*SYS_PTRACE", refusal_without(
      server, "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"))
  end)
end)
