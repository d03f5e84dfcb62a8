-- What an application's own C code sees, and states that come and go in it.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local systems = require "support.systems"

local function new_workspace()
  local files = { ["ready.lua"] = "io.open('ready', 'w'):close()" }
  for _, rounds in ipairs { 1, 20, 300 } do
    files[rounds .. ".lua"] = ("loadfile 'work.lua' (%d)"):format(rounds)
  end
  files["work.lua"] = "for _ = 1, ... do\n  math.abs(1)\nend\n"
  return Workspace.new(files)
end

-- `actions` are those of tests/applications/actions.c.
local function command_for(flags, actions)
  local command = hosts.exec { "-q", "-o", "out" }
  for word in flags:gmatch "%S+" do table.insert(command, word) end
  table.insert(command, hosts.application "direct")
  for word in actions:gmatch "%S+" do table.insert(command, word) end
  return command
end

local function recorded_rounds(flags, actions)
  local workspace = new_workspace()
  local command = command_for(flags, actions)
  -- In a forked child, the leak checker warns of the parent's timer thread.
  if actions:find "fork" then
    command.environment = { ASAN_OPTIONS = "detect_leaks=0" }
  end
  assert.equal("", workspace:succeed(command).errors)
  return Profile.decode(workspace, workspace:succeed {
    build.command, "report", "--format", "json",
    table.unpack(workspace:list "^out"),
  }.output):line(2, "work.lua").hits
end

local it_alone = systems.it_except { emulator = "it has a thread of its own" }
local processor = Workspace.new():succeed({ "uname", "-m" }).output
local knows_registers = processor == "x86_64\n" or processor == "aarch64\n"

for _, engine in ipairs { "dispatch", "hook", "sample" } do
  local flags = "--engine " .. engine

  describe(("an application under %s"):format(engine), function()
    it_alone("ends with its last thread", function()
      local workspace = new_workspace()
      workspace:succeed(command_for(flags, "leave-open 20.lua end-thread -"))
      assert.equal(engine, Profile.load(workspace, "out").engine)
    end)

    if not knows_registers then return end

    it("does not see SIGTERM interrupt its wait", function()
      local workspace = new_workspace()
      local server <close> = hosts.start(workspace,
        command_for(flags, "leave-open ready.lua wait 60000"))
      server:await_file "ready"
      os.execute "sleep 0.05"
      assert.equal("", server:end_by("TERM", 15).errors)
      assert.equal(engine, Profile.load(workspace, "out").engine)
    end)

    it("does not outlive a SIGTERM that it raises", function()
      local workspace = new_workspace()
      local command = command_for(flags, "leave-open 20.lua raise 15 go on")
      command.expected_signal = 15
      assert.same({ status = 143, signal = 15, output = "", errors = "" },
        workspace:run(command))
      assert.equal(engine, Profile.load(workspace, "out").engine)
    end)
  end)
end

for _, engine in ipairs { "dispatch", "hook" } do
  local flags = "--engine " .. engine
  -- SIGQUIT has one number everywhere.
  local toggled = flags .. " --signal QUIT"

  describe(("the states of one process under %s"):format(engine), function()
    it("share one delay", function()
      assert.equal(20, recorded_rounds(flags .. " --delay 0.3",
        "run ready.lua wait 300 run 20.lua"))
    end)

    it("share one switch, which works while none is open", function()
      assert.equal(20, recorded_rounds(toggled,
        "run 1.lua raise 3 run 20.lua raise 3 run 300.lua"))
    end)

    it("are switched off by a signal that follows the delay", function()
      assert.equal(20, recorded_rounds(toggled .. " --delay 0.01",
        "run ready.lua wait 20 run 20.lua raise 3 run 300.lua"))
    end)

    it("survive a signal that comes before the first", function()
      assert.equal(20,
        recorded_rounds(toggled, "raise 3 run 1.lua raise 3 run 20.lua"))
    end)

    it("are switched in a child that has yet to run Lua", function()
      assert.equal(20, recorded_rounds(toggled,
        "leave-open 1.lua fork - raise 3 run-again 20.lua"))
    end)
  end)
end
