-- `lineprof attach`, on programs that know nothing of lineprof.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local hosts = require "support.hosts"

-- Line 4 does twelve of its loop's thirteen operations, and saves no position.
local spin = [[
local function spin(rounds)
  local x, k = 1.5, 1.0000001
  for _ = 1, rounds do
    x = x / k * k / k * k / k * k / k * k / k * k / k * k
  end
  return x
end
]]

local ready = 'io.open("ready", "w"):close()\n'
local endless = spin .. ready .. "while true do spin(1e5) end\n"

local nested = spin .. [[
local function inner() spin(1e5) end
local function outer()
  local _ = coroutine.resume(coroutine.create(inner))
end
]] .. ready .. [[
while true do
  pcall(coroutine.resume, coroutine.create(outer))
end
]]

-- For the target, which has its own few functions and no others.
local function named(name, last_line)
  return spin:gsub("spin", name) .. 'touch "ready"\n' .. last_line
end

local function serve_lua(version, text)
  return attach.serve({ ["app.lua"] = text },
    { attach.interpreter(version), "app.lua" })
end

-- A sanitizer's checks push the counter of a Lua that the tests build out of
-- the registers, and its time can then go to the line that began the loop.
local function check_hot_line(profile, name)
  local line = hosts.busiest_line(profile, name)
  local is_instrumented = build.sanitizer_runtime ~= nil
    and not profile.command:find "^lua5%.[1-4] "
  assert.equal(4, is_instrumented and line == 3 and 4 or line)
  assert.matches("x = x / k", profile:line(4, name).text)
end

for _, version in ipairs(hosts.versions()) do
  local target = attach.target("target" .. version)

  describe("attach, on Lua " .. version .. ",", function()
    attach.it("follows an interpreter through coroutines", function()
      local server <close> = serve_lua(version, nested)
      local profile = attach.record(server, attach.samples(150))
      assert.equal("remote", profile.engine)
      assert.matches("^Lua " .. version .. "%.%d+$", profile.runtime)
      assert.matches("^lua" .. version .. " app.lua$", profile.command)
      check_hot_line(profile, "app.lua")
      assert.is_nil(profile:line(4).hits)
      assert.is_nil(profile:function_named("spin").calls)
      assert.is_true(profile:share(profile:line(14).total_ns) > 0.8)
      assert.is_true(attach.stacks(profile)["main chunk;pcall;"
        .. "coroutine.resume;outer;coroutine.resume;inner;spin"])
    end)

    attach.it("finds the threads and passing states of a stripped program",
      function()
        local server <close> = attach.serve({
          ["a.lua"] = named("first", "first(2e5)"),
          ["b.lua"] = named("second", "resume(function() second(2e5) end)"),
        }, { target, "threads", "a.lua", "b.lua" })
        local profile = attach.record(server, attach.seen("first", "second"))
        check_hot_line(profile, "a.lua")
        check_hot_line(profile, "b.lua")
        for stack in pairs(attach.stacks(profile)) do
          assert.is_falsy(stack:find "first" and stack:find "resume", stack)
        end
        assert.equal(0, server:wait().status)
      end)

    for _, how in ipairs { "unprotected", "coroutine" } do
      attach.it("finds a script that is run as " .. how, function()
        local server <close> = attach.serve(
          { ["app.lua"] = named("spin", "repeat spin(1e5) until done()") },
          { target, how, "app.lua" })
        local profile = attach.record(server, attach.samples(60))
        assert.is_true(profile:share(attach.time_in(profile, "spin")) > 0.8)
      end)
    end

    attach.it("finds a script that waits outside any protected call", function()
      local server <close> = attach.serve(
        { ["app.lua"] = 'touch "ready" repeat wait(50) until done()' },
        { target, "unprotected", "app.lua" })
      local profile = attach.record(server, attach.samples(20))
      assert.is_true(profile:share(attach.time_in(profile, "wait")) > 0.8)
    end)

    attach.it("tells apart equal functions on different lines", function()
      local server <close> = serve_lua(version, ready .. [[
        local function one() for _ = 1, 1e5 do end end
        local function two() for _ = 1, 1e5 do end end
        while true do one() two() end]])
      local profile = attach.record(server, attach.samples(100))
      for line = 2, 3 do
        assert.near(0.5, profile:share(profile:line(line).self_ns), 0.4)
      end
    end)

    attach.it("reads a wired interpreter that is recording", function()
      local server <close> = attach.serve({ ["app.lua"] = endless }, {
        hosts.build_directory .. "/bin/lineprof-lua" .. version, "app.lua",
        environment = { LINEPROF = "quiet" },
      })
      check_hot_line(attach.record(server, attach.samples(60)), "app.lua")
    end)
  end)
end

local target = attach.target "target5.4"

describe("attach", function()
  local napping = named("spin", [[
repeat
  spin(1e5)
  wait(10)
until done()
]])

  attach.it("keeps waits apart from work", function()
    local server <close> =
      attach.serve({ ["app.lua"] = napping }, { target, "plain", "app.lua" })
    local profile = attach.record(server, attach.seen("spin", "(waiting)"))
    assert.is_true(attach.stacks(profile)["main chunk;wait;(waiting)"])
    local waited_ns = attach.time_in(profile, "(waiting)")
    assert.is_true(profile:line(11).total_ns > 0.9 * waited_ns)
    assert.is_true(profile:line(11).self_ns < 0.1 * waited_ns)

    profile = attach.record(server, attach.seen "spin", "--clock", "cpu")
    assert.same({ "cpu", 0 },
      { profile.clock, attach.time_in(profile, "(waiting)") })
    check_hot_line(profile, "app.lua")
  end)

  attach.it("finds a thread that never sleeps, however deep its C stack",
    function()
      local server <close> = attach.serve({
        ["a.lua"] = "repeat wait(50) until done()",
        ["b.lua"] = named("spin", "repeat spin(1e5) until done()"),
      }, { target, "deep", "a.lua", "b.lua" })
      check_hot_line(attach.record(server, attach.seen "spin"), "b.lua")
    end)

  attach.it("samples a thread that gets little of a processor", function()
    local server <close> = serve_lua("5.4", endless)
    local _ <close> = attach.starve(server)
    local profile = attach.record(server, attach.samples(2))
    assert.is_true(profile:share(attach.time_in(profile, "spin")) > 0.5)
  end)

  attach.it("shows where a blocked process waits, for as long as it was told",
    function()
      local server <close> = serve_lua("5.4", ready .. "io.read()")
      server:await_blocked()
      local workspace = server.workspace
      local result = workspace:succeed {
        build.command, "attach", "--duration", "0.5", server.process_id,
      }
      local name = ("lua5.4.%s.lineprof"):format(server.process_id)
      assert.matches("lineprof report " .. name, result.errors, 1, true)
      local profile = Profile.load(workspace, name)
      assert.same({ ["main chunk;io.read;(waiting)"] = true },
        attach.stacks(profile))
      assert.near(0.35, profile:seconds(2), 0.25)
      assert.not_matches("no line that ran", profile:listing())
    end)

  attach.it("saves a profile that every format opens, when the process ends",
    function()
      local server <close> = serve_lua("5.4", endless)
      local recorder <close> =
        attach.start(server, { "-o", "out", "--every", "0.1" })
      recorder:await_file "out"
      server:end_by("KILL", 9)
      local result = recorder:wait()
      assert.equal(0, result.status)
      assert.matches("the process has ended", result.errors)
      local profile = Profile.load(recorder.workspace, "out")
      for format in ("listing functions tree html folded speedscope callgrind "
        .. "pprof dprof"):gmatch "%S+" do
        profile:listing("--format", format, "-o", "export")
        assert.is_true(#recorder.workspace:read "export" > 0)
      end
      recorder.workspace:succeed { build.command, "merge", "-oa", "out", "out" }
    end)

  attach.it("adds workers that come and go, with --children", function()
    local server <close> =
      attach.serve({ ["app.lua"] = named("spin", "spin(3e6)") },
        { target, "workers", "app.lua" })
    local profile = attach.record(server, function(profile)
      return profile.samples > 60
        and profile:all_notes():find "times of %d+ processes"
    end, "--children")
    check_hot_line(profile, "app.lua")
    assert.equal(0, server:wait().status)
  end)

  attach.it("tells apart chunks that reuse one another's addresses", function()
    local server <close> = serve_lua("5.4", ready .. [[
      while true do
        for _, name in ipairs { "=one", "=two" } do
          load("for _ = 1, 2e5 do end", name)()
          collectgarbage()
        end
      end]])
    local profile = attach.record(server, attach.samples(300))
    for _, name in ipairs { "one", "two" } do
      assert.near(0.5, profile:share(profile:line(1, name).self_ns), 0.3)
    end
  end)

  -- Each state is closed within microseconds of a sample.
  attach.it("takes no freed function for a new one", function()
    local server <close> = attach.serve(
      { ["app.lua"] = named("spin", "spin(300)") },
      { target, "plain", "app.lua" })
    local profile = attach.record(server, attach.samples(600), "--rate=20000")
    assert.equal(1, #profile.files)
    check_hot_line(profile, "app.lua")
  end)

  attach.it("cuts a very deep stack, and says so", function()
    local server <close> = serve_lua("5.4", spin .. [[
      local function dive(depth)
        if depth > 0 then return 1 + dive(depth - 1) end
        ]] .. ready .. [[
        while true do spin(1e5) end
      end
      dive(100000)]])
    local profile = attach.record(server, attach.samples(20))
    assert.is_true(profile:share(attach.time_in(profile, "spin")) > 0.8)
    assert.matches("over 4,096 frames", profile:all_notes())
  end)

  attach.it("takes no stop with --no-stop, and says what that costs", function()
    local server <close> = serve_lua("5.4", endless)
    local profile = attach.record(server, attach.samples(60), "--no-stop")
    assert.equal(0, profile.overhead_ns)
    assert.is_true(profile:share(attach.time_in(profile, "spin")) > 0.8)
    assert.matches("without stopping the thread, as was asked",
      profile:all_notes())
  end)
end)

describe("attach finds the source", function()
  local function hot_text(server)
    local profile = attach.record(server, attach.samples(60))
    local hottest = { self_ns = 0 }
    for _, file in ipairs(profile.files) do
      for _, line in ipairs(file.lines) do
        if line.self_ns > hottest.self_ns then
          hottest, line.path = line, file.path
        end
      end
    end
    assert.equal(4, hottest.line)
    return hottest.text, hottest.path, profile
  end

  local line = spin:match "    x = [^\n]*"

  attach.it("after the process has left its directory", function()
    local server <close> = attach.serve({
      ["app.lua"] = spin .. 'local here = require "lfs".currentdir()\n'
        .. 'require "lfs".chdir "/" io.open(here .. "/ready", "w"):close()\n'
        .. "while true do spin(1e5) end",
    }, { build.stock_lua, "app.lua" })
    local text, path = hot_text(server)
    assert.same({ line, server.workspace:path "app.lua" }, { text, path })
  end)

  attach.it("of a string that is still in memory, and keeps its name as text",
    function()
      local server <close> = attach.serve({ ["app.txt"] = endless }, {
        build.stock_lua, "-e",
        'text = io.open("app.txt"):read "a" load(text, "=\\27[2J<b>")()',
      })
      local text, path, profile = hot_text(server)
      assert.same({ line, "\27[2J<b>" }, { text, path })
      assert.not_matches("\27", profile:listing())
    end)

  attach.it("but never shows a file that was edited since", function()
    local server <close> = serve_lua("5.4", endless)
    server.workspace:write("app.lua", (endless:gsub("x / k", "x - k")))
    local text = hot_text(server)
    assert.is_true(text == nil or text == line)
  end)

  attach.it_as_root("in another mount namespace", function()
    local workspace = Workspace.new { ["real.lua"] = endless, ["m/a"] = "" }
    local server <close> = hosts.start(workspace, {
      "unshare", "--mount", "sh", "-c", "mount -t tmpfs none m && "
        .. 'cp real.lua m && ln -s "$PWD/m/real.lua" m/app.lua && '
        .. 'exec "$0" m/app.lua', build.stock_lua,
    })
    server:await_file "ready"
    assert.is_false(workspace:has "m/app.lua")
    local text, path = hot_text(server)
    assert.same({ line, workspace:path "m/real.lua" }, { text, path })
  end)

  attach.it_as_root("under another root", function()
    local text = spin .. 'enter_root "jail" touch "../ready"\n'
      .. "repeat spin(1e5) until done()"
    local server <close> = hosts.start(
      Workspace.new { ["app.lua"] = text, ["jail/app.lua"] = text },
      { target, "plain", "app.lua" })
    server:await_file "jail/ready"
    local shown, path = hot_text(server)
    assert.same({ line, "/app.lua" }, { shown, path })
  end)
end)

describe("a user with no rights", function()
  local function check_as_nobody(script)
    local copy <close> = attach.open_copy()
    local workspace = Workspace.new()
    workspace:write(copy.folder .. "/app.lua",
      spin .. ready .. "repeat spin(1e5) until os.clock() > 0.4")
    workspace:succeed(hosts.prefixed(
      { "setpriv", table.unpack(attach.as_nobody) }, {
        "sh", "-c", 'cd "$0" && ' .. script, copy.folder, build.stock_lua,
        environment = { ASAN_OPTIONS = "detect_leaks=0" },
      }))
    local path = copy.folder .. "/out"
    assert.equal(65534, require("lfs").attributes(path, "uid"))
    local profile = Profile.load(workspace, path)
    assert.same({ "remote", "" }, { profile.engine, profile:all_notes() })
    check_hot_line(profile, copy.folder .. "/app.lua")
  end

  local function it_up_to(yama_scope, ...)
    (attach.yama_scope <= yama_scope and attach.it_as_root or pending)(...)
  end

  it_up_to(0, "attaches to a process of their own", function()
    check_as_nobody('{ "$1" app.lua & } && until [ -e ready ]; do sleep 0.01; '
      .. "done && bin/lineprof attach -o out --rate 1000 $!")
  end)

  it_up_to(1, "gets the remote engine from exec", function()
    check_as_nobody 'bin/lineprof exec -o out --rate 1000 "$1" app.lua'
  end)
end)
