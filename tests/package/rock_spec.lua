-- The rockspec, built by LuaRocks in a fresh clone.
local Workspace = require "support.workspace"
local packages = require "support.packages"
local text = require "support.text"

describe("the rock", function()
  local workspace = Workspace.new()
  local name = "lineprof-" .. packages.version

  -- `rocks TREE ...` is LuaRocks with no server, and a tree in the workspace.
  local function script(line)
    return [[top=$PWD; export HOME=$top
      rocks() {
        luarocks --lua-version "${version:-5.4}" --only-server "$top" \
          --tree "$top/$1" "${@:2}"
      }
      ]] .. line
  end

  local function shell(line)
    return packages.shell(workspace, script(line), name)
  end

  local function module_path(tree)
    return workspace:path(tree .. "/lib/lua/5.4/?.so")
  end

  setup(function()
    packages.clone(workspace, "clone")
    for _, header in ipairs { "jansson.h", "zlib.h", "lobject.h" } do
      workspace:write("absent/" .. header, "#error the rock must not need it\n")
    end
    shell 'cd clone && CPATH=$top/absent rocks made make'
  end)

  it("is made in a clone, which it leaves clean", function()
    packages.assert_module_profiles(module_path "made")
    assert.equal("", shell "git -C clone status --porcelain --ignored")
  end)

  it("is linked as the module of a CMake build is", function()
    local module = "made/lib/lua/5.4/lineprof.so"
    assert.same({ "luaopen_lineprof" }, packages.exports(workspace, module))
    text.assert_contains(shell("readelf -d " .. module), "NODELETE")
    text.assert_contains(workspace:run({
      "luajit", "-l", "lineprof",
      environment = { LUA_CPATH = module_path "made" },
    }).errors, "load the one in lib/lua/5.1")
  end)

  it("is packed as a binary, with its licence and annotations", function()
    shell 'rocks made pack lineprof && rocks binary install "$1"-1.linux-*.rock'
    packages.assert_module_profiles(module_path "binary")
    local folder = shell("rocks binary show --rock-dir lineprof"):match "[^\n]*"
    assert.same({ "LICENSE", "NOTICES.md", "README.md" },
      workspace:list("", folder .. "/doc"))
    assert.is_true(workspace:has(folder .. "/annotations/lineprof.lua"))
  end)

  it("is packed as source", function()
    -- The default flags are tested above, and are slower.
    shell [[cd clone
      git archive --prefix "$1/" -o "$1.tar.gz" HEAD
      zip "../$1-1.src.rock" "$1-1.rockspec" "$1.tar.gz"
      rm "$1.tar.gz" && cd ..
      rocks source install "$1-1.src.rock" CFLAGS=-O0]]
    packages.assert_module_profiles(module_path "source")
  end)

  -- Debian 12 has no Lua 5.5.
  for _, version in ipairs { "5.1", "5.2", "5.3" } do
    it("is made for Lua " .. version, function()
      shell(("cd clone && version=%s rocks other make CFLAGS=-O0")
        :format(version))
      packages.assert_profiles("hook", {
        "lua" .. version, "-l", "lineprof", "app.lua",
        environment = {
          LINEPROF = "out=app.lua.lineprof",
          LUA_CPATH = workspace:path("other/lib/lua/" .. version .. "/?.so"),
        },
      })
    end)
  end

  it("for Lua 5.1 serves LuaJIT too", function()
    packages.assert_profiles("hook", {
      "luajit", "-l", "lineprof", "app.lua",
      environment = {
        LINEPROF = "engine=hook,out=app.lua.lineprof",
        LUA_CPATH = workspace:path "other/lib/lua/5.1/?.so",
      },
    })
  end)

  it("names uthash when that is missing", function()
    local result = workspace:run {
      "bash", "-c", script "cd clone && rocks none make UTHASH_DIR=$top/absent",
    }
    assert.equal(1, result.status)
    text.assert_contains(result.errors, "uthash.h", "install UTHASH")
  end)
end)
