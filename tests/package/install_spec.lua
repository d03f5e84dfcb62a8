-- cmake --install, used after the prefix has been moved.
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local packages = require "support.packages"
local text = require "support.text"

describe("a moved installation", function()
  local workspace = Workspace.new()
  local prefix = workspace:path "moved prefix"
  local command = prefix .. "/bin/lineprof"
  local example = build.source_directory .. "/examples/embed.c"

  local function shell(...) return packages.shell(workspace, ...) end

  setup(function()
    -- Naming the component spares a real installation's manifest.
    shell([[cmake --install "$1" --strip --component Unspecified \
      --prefix "$PWD/first" && mv first "$2"]], hosts.build_directory, prefix)
  end)

  it("names neither the source, the build nor its first place", function()
    -- The archive keeps its debugging information.
    local found = workspace:run {
      "grep", "-rlF", "--exclude=*.a", "-e", build.source_directory,
      "-e", hosts.build_directory, "-e", workspace:path "first", prefix,
    }
    assert.same({ 1, "" }, { found.status, found.output })
  end)

  it("has one version throughout", function()
    assert.equal("lineprof " .. packages.version .. "\n",
      workspace:succeed({ command, "--version" }).output)
    assert.equal(packages.version .. "\n", shell(
      [[PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --modversion lineprof]],
      prefix))
  end)

  it("profiles a script, and shows it", function()
    local used =
      packages.assert_profiles("dispatch", { command, "run", "app.lua" })
    text.assert_contains(
      used:succeed({ command, "report", "app.lua.lineprof" }).output,
      "sum = sum + index")
    packages.assert_module_profiles(prefix .. "/lib/lua/5.4/?.so")
  end)

  it("exports what its headers declare, and no more", function()
    local function declared(...)
      local names = {}
      for _, header in ipairs { ... } do
        local code = workspace:read(prefix .. "/include/lineprof/" .. header)
        for name in code:gmatch "\nLINEPROF_API [^(]-([%w_]+)%(" do
          names[#names + 1] = name
        end
      end
      table.sort(names)
      return names
    end
    local function exports(name)
      return packages.exports(workspace, prefix .. "/lib/" .. name)
    end
    local function without(names, unwanted)
      local kept = {}
      for _, name in ipairs(names) do
        if not unwanted(name) then kept[#kept + 1] = name end
      end
      return kept
    end

    -- lineprof.h declares nothing itself, and includes all of these.
    local core = {
      "simple.h", "host.h", "fast.h", "session.h", "spans.h", "report.h",
    }
    assert.same(declared(table.unpack(core)), exports "liblineprof.so")
    assert.same(declared(table.unpack(core)), exports "liblineprof.a")
    assert.same({ "luaopen_lineprof" }, exports "lua/5.4/lineprof.so")
    local in_process = without(declared("lua.h", table.unpack(core)),
      function(name) return name == "lineprof_profile_load" end)
    assert.same(in_process, exports "liblineprof_lua.so")
    assert.same(in_process,
      without(exports "lineprof/liblua5.4.so", function(name)
        return name:find "^lua" and name ~= "luaopen_lineprof"
      end))
  end)

  it("has the major version in its libraries' names", function()
    for _, name in ipairs { "liblineprof.so", "liblineprof_lua.so" } do
      text.assert_contains(shell('readelf -d "$1"', prefix .. "/lib/" .. name),
        ("soname: [%s.%s]"):format(name, packages.version:match "%d+"))
    end
  end)

  it("serves find_package", function()
    -- Through a link, as /lib is one to /usr/lib.
    shell([[mkdir linked && ln -s "$2/lib" linked
      cmake -S "$1" -B found "-DCMAKE_PREFIX_PATH=$PWD/linked" "-DEMBED=$3" \
      "-DCOMPONENTS=lua;wired" && cd found && cmake --build . && ctest]],
      packages.consumer, prefix, example)
    packages.assert_hosts(workspace:path "found/host_shared")
    packages.assert_hosts(workspace:path "found/host_static")
    assert.not_matches("liblineprof", shell "readelf -d found/host_static")
    packages.assert_embeds("hook", workspace:path "found/embed_stock")
    packages.assert_embeds("dispatch", workspace:path "found/embed_wired")

    local refused = workspace:run { "cmake", "-DCOMPONENTS=absent", "found" }
    assert.equal(1, refused.status)
    text.assert_contains(refused.errors, "lineprof::absent")
  end)

  it("serves pkg-config", function()
    -- pkg-config escapes a space, which only eval undoes.
    shell([[export PKG_CONFIG_PATH=$1/lib/pkgconfig
      flags() { pkg-config --cflags --libs "$@"; }
      eval "cc -o shared \"\$2/host.c\" $(flags lineprof)"
      eval "cc -o static -static \"\$2/host.c\" $(flags --static lineprof)"
      eval "cc -o stock \"\$3\" $(flags lineprof-lua lua5.4)"
      eval "cc -o wired \"\$3\" $(flags lineprof-wired)"
    ]], prefix, packages.consumer, example)
    local search = { LD_LIBRARY_PATH = prefix .. "/lib" }
    packages.assert_hosts(workspace:path "shared", search)
    packages.assert_hosts(workspace:path "static")
    packages.assert_embeds("hook", workspace:path "stock", search)
    packages.assert_embeds("dispatch", workspace:path "wired")
  end)

  it("has a manual page with every word of the help", function()
    local page = workspace:succeed {
      "man", "--warnings", "-M", prefix .. "/share/man", "lineprof",
      environment = { MANWIDTH = "1000" },
    }
    assert.equal("", page.errors)
    for _, name in ipairs { "run", "exec", "report", "merge", "diff" } do
      local help = workspace:succeed({ command, name, "--help" }).output
      text.assert_contains(page.output:gsub("%s+", " "),
        (help:match "^Usage: (.*)\n":gsub("%s+", " ")))
    end
  end)

  it("has the licences and the annotations", function()
    local share = prefix .. "/share/"
    text.assert_contains(workspace:read(share .. "doc/lineprof/LICENSE"),
      "MIT License", "the lineprof authors")
    local notices = workspace:read(share .. "doc/lineprof/NOTICES.md")
    assert.matches("## uthash.-Hanson.-Redistribution.-" ..
      "## Lua.-PUC%-Rio.-Permission.-## CodeMirror.-Haverbeke.-Permission",
      notices)
    assert.is_true(workspace:has(share .. "lineprof/annotations/lineprof.lua"))
  end)
end)
