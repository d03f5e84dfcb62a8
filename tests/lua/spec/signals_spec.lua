-- The signals that end a process.
local Profile = require "support.profile"
local Server = require "support.server"
local Workspace = require "support.workspace"
local engines = require "support.engines"
local hosts = require "support.hosts"
local text = require "support.text"

local numbers = { HUP = 1, INT = 2, TERM = 15 }

-- Each has spent 0.1 s on line 1 when it is ready.
local opening = "native.default_interrupt() native.sleep(0.1)\n"
local programs = {
  ["in a loop with no calls"] = "reach 'ready' while true do end",
  ["in a coroutine"] =
    "coroutine.wrap(function() reach 'ready' while true do end end)()",
  ["blocked in C"] = "reach 'ready' io.read()",
}

engines.describe_all("a signal's default action", function(engine)
  local function check_ending(name, program)
    local server <close> = Server.start(engine, "quiet", opening .. program)
    server:await_handler(numbers[name])
    assert.same({ status = 128 + numbers[name], signal = numbers[name],
      output = "", errors = "" }, server:end_by(name, numbers[name]))
    local profile = server:profile()
    -- A timer thread that is held up gives the wait to the next line.
    assert.is_true(profile:seconds(1) + profile:seconds(2) > 0.05)
    return profile
  end

  for state, program in pairs(programs) do
    it("by SIGTERM gives a profile of a program " .. state, function()
      check_ending("TERM", program)
    end)
  end

  for _, name in ipairs { "INT", "HUP" } do
    it(("by SIG%s gives a profile"):format(name), function()
      check_ending(name, programs["in a loop with no calls"])
    end)
  end

  it("gives a profile of a paused recording", function()
    check_ending("TERM",
      "require('lineprof').pause() reach 'ready' while true do end")
  end)

  it("gives a profile under another tool's hook", function()
    check_ending("TERM",
      "debug.sethook(function() end, 'l') reach 'ready' while true do end")
  end)

  it("books a blocked call's wait, and prints the summary", function()
    local server <close> = Server.start(engine, "1", "reach 'ready'\nio.read()")
    server:await_handler(15)
    server:await_blocked()
    os.execute "sleep 0.1"
    local before = os.time()
    local result = server:end_by("TERM", 15)
    assert.is_true(os.time() - before < 5)
    assert.is_true(server:profile():seconds(2) > 0.08)
    text.assert_contains(result.errors, "io.read()", "app.lua.lineprof")
  end)

  it("does not let the program see its call interrupted", function()
    local server <close> = Server.start(engine, "quiet", [[
reach "ready"
native.await_input()
io.stderr:write("went on")
]])
    server:await_handler(15)
    server:await_blocked()
    assert.equal("", server:end_by("TERM", 15).errors)
    assert.is_true(server:profile():seconds(2) > 0)
  end)
end)

engines.describe_all("a program's own handler", function(engine)
  it("for Ctrl-C leaves a long wait on its line", function()
    local server <close> = Server.start(engine, "quiet", [[
reach "ready"
native.await_input()
]])
    server:await_blocked()
    os.execute "sleep 1"
    text.assert_contains(server:end_by("INT").errors, "interrupted!")
    assert.is_true(server:profile():seconds(2) > 0.2)
  end)

  for name in pairs(numbers) do
    it(("for SIG%s keeps working"):format(name), function()
      local server <close> = Server.start(engine, "quiet", ([[
native.catch %q native.sleep(0.06) reach "ready"
repeat native.sleep(0.001) until native.caught() == 1
os.exit(7)
]]):format(name))
      server:signal(name)
      assert.equal(7, server:wait().status)
      assert.is_true(server:profile():seconds(1) > 0.03)
    end)
  end
end)

-- Each writes to the pipe, and must get no further.
local writes = {
  ["a print"] =
    "io.stdout:setvbuf 'line' print 'lost' io.open('went on', 'w')",
  ["a write to standard error"] =
    "io.stderr:write 'lost' io.open('went on', 'w')",
  ["a flush of every stream"] =
    "io.write 'lost' io.popen 'true' io.open('went on', 'w')",
  ["the flush when the state closes"] = "io.write 'lost'",
  ["the flush at exit"] = "io.write 'lost' os.exit(0)",
}

engines.describe_all("a pipe with no reader", function(engine)
  for name, code in pairs(writes) do
    it(("at %s gives SIGPIPE and a profile"):format(name), function()
      local workspace = Workspace.new {
        ["app.lua"] = "require('native').sleep(0.05)\n" .. code,
      }
      local command = hosts.prefixed({
        "sh", "-c", ([[
          mkfifo pipe && exec 3<>pipe 4>pipe 3<&- &&
          exec env --default-signal=PIPE "$@" %d>&4
        ]]):format(code:find "stderr" and 2 or 1), "sh",
      }, engine:lua_with("1", { "app.lua", expected_signal = 13 }))
      local before = os.time()
      local result = workspace:run(command)
      assert.equal(13, result.signal)
      -- A save that is stuck ends by the same signal, after ten seconds.
      assert.is_true(os.time() - before < 8)
      assert.is_false(workspace:has "went on")
      assert.is_true(Profile.load(workspace, "app.lua.lineprof"):seconds(1) > 0)
      if not code:find "stderr" then
        text.assert_contains(result.errors, "saved app.lua.lineprof")
      end
    end)
  end
end)
