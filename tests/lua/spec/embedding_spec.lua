-- examples/embed.c, on both libraries that an embedder can link.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local systems = require "support.systems"

local script = build.source_directory .. "/examples/bounce.lua"

-- Each of 500 balls moves once a frame, and turns in every tenth frame. The
-- script was loaded before recording started, so its first lines have no hits.
-- A generic `for` closes its hidden variable on the line of its `end`.
local function expected_hits(frames)
  return {
    [11] = frames * 501, [12] = frames * 500, [13] = frames * 500,
    [14] = frames // 10 * 500, [16] = frames, [17] = frames,
  }
end

local function play(program, ...)
  local workspace = Workspace.new()
  return workspace, workspace:run { hosts.application(program), script, ... }
end

describe("the embedding example", function()
  for _, case in ipairs {
    { program = "embed_stock", options = "1", engine = "hook" },
    { program = "embed_wired", options = "1", engine = "dispatch" },
    { program = "embed_wired", options = "engine=hook", engine = "hook" },
  } do
    it(("counts as %s on %s"):format(case.program, case.engine), function()
      local workspace, result = play(case.program, case.options)
      assert.same({ 0, "" }, { result.status, result.errors })
      assert.matches("ball.speed = -ball.speed", result.output, 1, true)
      for name, frames in pairs { level1 = 100, game = 200 } do
        local profile = Profile.load(workspace, name .. ".lineprof")
        assert.equal(case.engine, profile.engine)
        assert.same(expected_hits(frames), profile:nonzero_hits(script))
        assert.equal(frames, profile:calls(script)[10])
      end
    end)
  end

  it("is refused the dispatch engine on a stock Lua", function()
    local workspace, result = play("embed_stock", "engine=dispatch")
    assert.equal(1, result.status)
    assert.matches("^embed: .*dispatch", result.errors)
    assert.same({}, workspace:list "lineprof")
  end)

  local it_with_cc = systems.it_except { emulator = "cc is for another system" }

  it_with_cc("builds against an installation", function()
    local workspace = Workspace.new()
    local prefix = workspace:path "a prefix"
    workspace:succeed {
      "cmake", "--install", hosts.build_directory, "--prefix", prefix,
      "--component", "Unspecified", -- spares a real installation's manifest
    }
    workspace:succeed {
      "sh", "-c", [[cc "$0" -I"$1/include" -L"$1/lib" -Wl,-rpath,"$1/lib" \
        -Wl,--allow-shlib-undefined -llineprof_lua \
        $(pkg-config --cflags --libs lua5.4)]],
      build.source_directory .. "/examples/embed.c", prefix,
    }
    workspace:succeed {
      "./a.out", script, environment = { LD_PRELOAD = build.sanitizer_runtime },
    }
    assert.same(expected_hits(200),
      Profile.load(workspace, "game.lineprof"):nonzero_hits(script))
  end)
end)
