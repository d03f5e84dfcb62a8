-- The Debian package, unpacked beside the system.
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"
local packages = require "support.packages"
local text = require "support.text"

describe("the Debian package", function()
  local workspace = Workspace.new()
  local root = workspace:path "root"

  local function shell(...) return packages.shell(workspace, ...) end

  setup(function()
    shell([[cpack --config "$1/CPackConfig.cmake" -B "$PWD"
      mv "lineprof_$2_$(dpkg --print-architecture).deb" lineprof.deb
      dpkg-deb --raw-extract lineprof.deb root]],
      hosts.build_directory, packages.version)
  end)

  it("profiles with the command, on every version", function()
    for _, version in ipairs(hosts.versions()) do
      packages.assert_profiles("dispatch",
        { root .. "/usr/bin/lineprof", "run", "--lua", version, "app.lua" })
    end
  end)

  it("passes lintian", function()
    shell "lintian --fail-on error,warning lineprof.deb >&2"
  end)

  it("has the module where the system's Lua looks", function()
    local default = workspace:succeed({
      build.stock_lua, "-E", "-e", "io.write(package.cpath)",
    }).output
    packages.assert_module_profiles(
      (default:gsub("[^;]+", function(path) return root .. path end)))
  end)

  it("depends on the owner of each library that it links", function()
    local depends = " " .. shell "dpkg-deb --field lineprof.deb Depends"
    local libraries = packages.lines(shell [[
      find root/usr -type f \( -path '*/bin/*' -o -name '*.so*' \) \
        -exec objdump -p {} + | awk '$1 == "NEEDED" { print $2 }' | sort -u]])
    text.assert_contains(table.concat(libraries, " "), "libjansson", "libz")
    for _, library in ipairs(libraries) do
      if not workspace:has("root/usr/lib/lineprof/" .. library) then
        local owner = shell([[dpkg --search \
          "*/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/$1"]], library)
        text.assert_contains(depends, " " .. owner:match "^[^:]+" .. " (>= ")
      end
    end
  end)

  it("keeps the wired Lua from other programs and packages", function()
    assert.equal("root/usr/lib/lineprof/liblua5.4.so.0\n",
      shell "find root -name 'liblua5.4.so.*'")
    assert.same({ "DEBIAN", "usr" }, workspace:list("", "root"))
    assert.not_matches("liblua", workspace:read "root/DEBIAN/shlibs")
  end)

  it("has its documents in Debian's places", function()
    text.assert_contains(workspace:read "root/usr/share/doc/lineprof/copyright",
      "the lineprof authors", "## uthash", "## Lua", "## CodeMirror")
    text.assert_contains(shell "man -M root/usr/share/man lineprof", "--engine")
  end)
end)
