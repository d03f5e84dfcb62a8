-- lineprof inside another project, through FetchContent.
local Workspace = require "support.workspace"
local packages = require "support.packages"

describe("as a subproject", function()
  local workspace = Workspace.new()

  local function shell(...) return packages.shell(workspace, ...) end

  setup(function()
    shell([[cmake -S "$1/tests/package/consumer" -B build \
      "-DREPOSITORY=file://$1" "-DEMBED=$1/examples/embed.c"
      cmake --build build --parallel 2]], packages.clone(workspace, "origin"))
  end)

  it("has the targets of an installation", function()
    packages.assert_hosts(workspace:path "build/host_shared")
    packages.assert_hosts(workspace:path "build/host_static")
    packages.assert_embeds("hook", workspace:path "build/embed_stock")
  end)

  it("adds no tests, packages or installed files", function()
    assert.matches("0 tests failed out of 1\n", shell "cd build && ctest")
    assert.same({}, workspace:list("^tests$", "build/_deps/lineprof-build"))
    assert.same({}, workspace:list("CPack", "build"))
    assert.is_false(workspace:has "build/compile_commands.json")
    shell "cmake --install build --prefix nothing"
    assert.is_false(workspace:has "nothing")
  end)

  it("changes none of the parent's settings", function()
    shell([[mkdir bare
      grep -E '^(cmake_minimum|project|include\(CTest)' \
        "$1/CMakeLists.txt" >bare/CMakeLists.txt
      cmake -S bare -B bare/build]], packages.consumer)
    local function settings(directory)
      return shell([[cmake -LA -N "$1" |
        grep -iEv 'lineprof|FETCHCONTENT|PKG_CONFIG|OWN_LUA|^(GIT|Python)']],
        directory)
    end
    assert.equal(settings "bare/build", settings "build")
  end)

  it("installs when asked, and works with the build gone", function()
    shell [[cmake -DLINEPROF_INSTALL=ON build && cmake --build build
      cmake --install build --prefix "$PWD/prefix" && rm -rf build origin]]
    packages.assert_profiles("hook",
      { workspace:path "prefix/bin/lineprof", "run", "app.lua" })
  end)
end)
