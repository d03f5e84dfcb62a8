-- `lineprof top`, with and without a terminal.
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local hosts = require "support.hosts"

-- It runs `early` until there is a file "switch". Wide characters and an escape
-- stand in the source.
local remark = ("漢\27[31m"):rep(30)
local app = [[
local function early(x)
  for _ = 1, 1e5 do x = x / 3 * 3 / 3 * 3 end -- ]] .. remark .. [[

end
local function late(x)
  for _ = 1, 1e5 do x = x / 7 * 7 / 7 * 7 end
end
io.open("ready", "w"):close()
repeat early(1) until os.remove "switch"
while true do late(1) end
]]

local function serve(command)
  return attach.serve({ ["app.lua"] = app },
    command or { build.stock_lua, "app.lua" })
end

-- Returns once the first row of a frame's lines matches.
local function await_first_row(viewer, pattern)
  return viewer:await(pattern, function()
    local path = viewer.workspace.directory .. ".background.out"
    return viewer.workspace:read(path):match("source[^\n]*\n" .. pattern)
  end)
end

local function check_follows_switch(server, operand)
  local viewer <close> = hosts.start(Workspace.new(),
    { build.command, "top", "--interval", "0.1", operand })
  await_first_row(viewer, "[^\n]*app.lua:2 +for _ = 1, 1e5 do x = x / 3")
  os.execute "sleep 0.7"
  server.workspace:write("switch", "")
  local now, all = await_first_row(viewer,
    "([^\n]*)app.lua:5 +for _ = 1, 1e5 do x = x / 7"):match "(%S+)%% +(%S+)%%"
  assert.is_true(tonumber(now) > tonumber(all))
  local result = viewer:end_by "INT"
  assert.same({ 0, "" }, { result.status, result.errors })
  assert.matches("\n[^\n]*%% [^\n]* late +app.lua:4\n", result.output)
  assert.not_matches("\27", result.output)
end

describe("top prints plain frames", function()
  attach.it("of a process, with what is hot now first", function()
    local server <close> = serve()
    check_follows_switch(server, server.process_id)
  end)

  attach.it("of a process that hangs, with the line that waits", function()
    local server <close> = attach.serve({
      ["app.lua"] = 'io.open("ready", "w"):close()\nio.read()\n',
    }, { build.stock_lua, "app.lua" })
    server:await_blocked()
    assert.matches("%(waiting%) +longest under app.lua:2\n",
      Workspace.new():succeed({
        build.command, "top", "--duration", "0.5", server.process_id,
      }).output)
  end)

  it("of a profile that is being rewritten", function()
    local server <close> =
      serve { build.command, "run", "-o", "out", "--every=0.1", "app.lua" }
    server:await_file "out"
    check_follows_switch(server, server.workspace:path "out")
  end)

  it("of another host's profile, once while it stays the same", function()
    local output = Workspace.new():succeed({
      build.command, "top", "-d", "0.2", "-i", "0.01", build.source_directory
        .. "/tests/promises/1.0/profiles/python.lineprof",
    }).output
    assert.equal(1, select(2, output:gsub("Python", "")))
    assert.matches("%.py:%d+ ", output)
  end)

  attach.it("until the process ends", function()
    local server <close> = serve()
    local viewer <close> =
      hosts.start(Workspace.new(), { build.command, "top", server.process_id })
    await_first_row(viewer, "[^\n]*app.lua:2")
    server:end_by("KILL", 9)
    local result = viewer:wait()
    assert.same({ 0, "lineprof: the process has ended\n" },
      { result.status, result.errors })
  end)
end)

describe("top on a terminal", function()
  -- `script` gives it one, whose settings are saved before and after.
  local function start(server, rows, columns)
    local workspace = Workspace.new { ["job.sh"] = ([[
set -m; trap : INT
stty rows %d cols %d; stty -g >before
env --default-signal "$LINEPROF_COMMAND" top -i 0.05 %s
echo $? >status; stty -g >after.new; mv after.new after
read -r _ && fg
]]):format(rows, columns, server.process_id) }
    local viewer = hosts.start(workspace, {
      "script", "-qfc", "bash job.sh", "screen",
      environment = { LINEPROF_COMMAND = build.command, TERM = "xterm" },
    })
    viewer:await("three frames", function()
      return workspace:has "screen"
        and select(2, workspace:read("screen"):gsub("\27%[J", "")) >= 3
    end)
    return viewer
  end

  local function check_restored(viewer, keys, status)
    local workspace = viewer.workspace
    viewer.input:write(keys):flush()
    viewer:await_file "after"
    assert.equal(status .. "\n", workspace:read "status")
    assert.equal(workspace:read "before", workspace:read "after")
    viewer:await("the first screen", function()
      return workspace:read("screen"):find "\27%[%?25h\27%[%?1049l"
    end)
  end

  for _, size in ipairs { { 1, 1 }, { 2, 12 }, { 7, 33 }, { 24, 80 } } do
    local rows, columns = table.unpack(size)

    attach.it(("fits %d rows of %d"):format(rows, columns), function()
      local server <close> = serve()
      local viewer <close> = start(server, rows, columns)
      check_restored(viewer, "q", 0)
      local screen = viewer.workspace:read "screen"
      for frame in screen:gmatch "\27%[H(.-)\27%[J" do
        local count = 0
        for row in (frame .. "\n"):gmatch "(.-)\n" do
          row = row:gsub("\27%[[%d;]*[mK]", ""):gsub("\r", ""):gsub("漢", "..")
          assert.is_true(#row < columns, row)
          count = count + 1
        end
        assert.is_true(count <= rows, frame)
      end
      assert.equal(columns > 30, screen:find "app.lua:2" ~= nil)
      viewer:wait()
    end)
  end

  attach.it("restores it on Ctrl-C", function()
    local server <close> = serve()
    local viewer <close> = start(server, 24, 80)
    check_restored(viewer, "\3", 0)
    viewer:wait()
  end)

  attach.it("restores it on Ctrl-Z, and takes it again", function()
    local server <close> = serve()
    local viewer <close> = start(server, 24, 80)
    check_restored(viewer, "\26", 148)
    viewer:go_on()
    viewer:await("more frames", function()
      return viewer.workspace:read("screen"):find "1049l.*1049h.*app.lua:2"
    end)
    viewer.input:write "q":flush()
    viewer:wait()
  end)
end)

describe("top refuses", function()
  local function refusal(...)
    local result = Workspace.new({ text = "text" })
      :run { build.command, "top", ... }
    assert.same({ 2, "" }, { result.status, result.output })
    return result.errors
  end

  it("what it cannot show", function()
    assert.matches("one process, or one profile", refusal())
    assert.matches("absent", refusal "absent")
    assert.matches("'text'", refusal "text")
    assert.matches("no process 99999999", refusal "99999999")
    assert.matches("for a process", refusal("--children", "text"))
    assert.matches("%-%-interval", refusal("-i", "0", "1"))
  end)
end)
