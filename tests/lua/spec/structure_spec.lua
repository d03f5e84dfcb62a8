-- The check of includes that scripts/lint runs, on small made-up projects.
local Workspace = require "support.workspace"
local build = require "support.build"

local function check(files)
  local command = {
    build.stock_lua, build.source_directory .. "/scripts/support/structure.lua",
  }
  for name in pairs(files) do table.insert(command, name) end
  return Workspace.new(files):run(command)
end

local function including(name)
  return ('#include "%s"\n'):format(name)
end

local faults = {
  ["core/base/a.c:1: may not include core/os/b.h"] =
    { ["core/base/a.c"] = including "os/b.h", ["core/os/b.h"] = "" },
  ["core/session/a.c:1: may not include cli/b.h"] =
    { ["core/session/a.c"] = including "cli/b.h", ["cli/b.h"] = "" },
  ["hosts/x/a.c:1: may not include core/os/b.h"] =
    { ["hosts/x/a.c"] = "#include <os/b.h>", ["core/os/b.h"] = "" },
  ["hosts/x/a.c:1: may not include hosts/y/b.h"] =
    { ["hosts/x/a.c"] = including "../y/b.h", ["hosts/y/b.h"] = "" },
  ["core/record/a.c:2: only core/os may include <sys/stat.h>"] =
    { ["core/record/a.c"] = "\n#include <sys/stat.h>" },
  ["core/timing/a.c:1: only core/os may name a register"] =
    { ["core/timing/a.c"] = "saved[REG_RIP]" },
  ["core/report/a.js:1: the core may name no VM"] =
    { ["core/report/a.js"] = "// as in LuaJIT" },
  ["hosts/x/a.c:1: another thread may be reading the environment"] =
    { ["hosts/x/a.c"] = 'setenv("A", "1", 0);' },
  ["hosts/lua/a.c:1: only hosts/lua/vm may name Lua's private fields and "
    .. "opcodes"] = { ["hosts/lua/a.c"] = "RAW_THREAD(state)->frame" },
  ["core/new/a.c: is in no layer; add its folder to this script's list"] =
    { ["core/new/a.c"] = "" },
  ["cli/a: a cycle of modules: cli/a -> cli/b -> cli/a"] = {
    ["cli/a.c"] = including "cli/b.h", ["cli/a.h"] = "",
    ["cli/b.h"] = including "cli/a.h",
  },
  ["hosts/x: a cycle of folders: hosts/x -> hosts/x/in -> hosts/x"] = {
    ["hosts/x/a.c"] = including "in/b.h", ["hosts/x/in/b.h"] = "",
    ["hosts/x/in/c.c"] = including "d.h", ["hosts/x/d.h"] = "",
  },
}

describe("the check of the structure", function()
  it("passes a project that keeps the rules", function()
    assert.same({ status = 0, output = "", errors = "" }, check {
      ["core/os/a.h"] = "#include <unistd.h>\n/* evaluates REG_RIP */",
      ["core/record/b.c"] = including "os/a.h" .. "#include <lineprof/host.h>",
      ["core/report/sources.cmake"] = 'set(LINEPROF_HTML_LANGUAGES "lua")',
      ["cli/lua.c"] = including "os/a.h" .. 'setenv("LUA_INIT", "", 1);',
      ["hosts/lua/c.c"] = including "lobject.h" .. "#include <unistd.h>",
    })
  end)

  for message, files in pairs(faults) do
    it("says: " .. message, function()
      assert.same({ status = 1, output = message .. "\n", errors = "" },
        check(files))
    end)
  end
end)
