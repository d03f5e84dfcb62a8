-- The workloads, and the ways of running one.
local json = require "dkjson"
local measure = require "measure"

local quote = measure.quote

local setup = {
  source = assert(os.getenv "BENCH_SOURCE_DIR", "use scripts/bench"),
  build = assert(os.getenv "BENCH_BUILD_DIR", "use scripts/bench"),
}

-- Debian has no Lua 5.5, so the tests build one.
function setup.interpreter(version)
  return version == "5.5" and quote(setup.build .. "/tests/lua/lua5.5")
    or "lua" .. version
end

-- A section measures either one version, or all unless it is given one.
local chosen = os.getenv "BENCH_LUA"
setup.version = chosen or "5.4"
setup.versions = chosen and { chosen } or { "5.1", "5.2", "5.3", "5.4", "5.5" }
local lua = setup.interpreter(setup.version)

setup.command = quote(setup.build .. "/bin/lineprof")

-- The JSON report of the file `profile`, which each profiled run replaces.
function setup.last_profile()
  local _, _, text =
    measure.time(setup.command .. " report --format json profile")
  return json.decode(text)
end

function setup.script(name, scale)
  local path = ("%s/tests/bench/workloads/%s.lua"):format(setup.source, name)
  return quote(path) .. " " .. (scale or 1)
end

local function own(name, scale)
  return { name = name, arguments = setup.script(name, scale) }
end

setup.workloads = {
  {
    name = "luacheck",
    arguments = "/usr/bin/luacheck --no-config --no-cache --no-color "
      .. "/usr/share/lua/5.1/pl",
    status = 1,
  },
  own "dkjson", own "penlight", own "lpeg",
  own("mix", 0.3), own("straight", 0.5), own "calls", own("recursion", 3),
  own "coroutines", own "allocation", own "loops",
}

-- These divide integers, or need a C module that the system lacks.
local cannot_run = ({
  ["5.1"] = "lpeg", ["5.2"] = "lpeg",
  ["5.5"] = "luacheck penlight lpeg",
})[setup.version] or ""
for index = #setup.workloads, 1, -1 do
  if cannot_run:find(setup.workloads[index].name, 1, true) then
    table.remove(setup.workloads, index)
  end
end

-- luacheck keeps its modules in the 5.1 tree.
local environment = ("env -u LUA_INIT -u LUA_INIT_5_4 -u LINEPROF_ROOT "
  .. "-u LUA_PATH_5_4 -u LUA_CPATH_5_4 "
  .. "LUA_PATH=';;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua' "
  .. "LUA_CPATH=%s "):format(quote(setup.build .. "/lib/lua/"
    .. setup.version .. "/?.so;" .. setup.build .. "/tests/bench/?.so;;"))

function setup.variant(name, options, interpreter)
  return {
    name = name,
    prefix = ("%sLINEPROF=%s %s "):format(environment,
      options and options .. ",quiet,out=profile" or "0", interpreter),
  }
end

local wired = quote(setup.build .. "/bin/lineprof-lua" .. setup.version)
local stock = lua .. " -l lineprof"

setup.plain = setup.variant("plain", nil, lua)
setup.empty_hook = setup.variant("empty hook", nil, lua .. " -l empty_hook")
setup.dispatch = setup.variant("dispatch", "engine=dispatch", wired)
setup.sample = setup.variant("sample", "engine=sample", stock)
setup.hook = setup.variant("hook", "engine=hook", stock)
setup.memory = setup.variant("with memory", "engine=dispatch,memory", wired)
setup.off = setup.variant("wired, off", nil, wired)
setup.dormant = setup.variant("dormant", nil, stock)
setup.stopped = setup.variant("stopped", nil,
  stock .. " -e 'lineprof.start() lineprof.stop()'")
setup.engines = { setup.dispatch, setup.sample, setup.hook }
setup.cpu_engines = {
  setup.variant("dispatch", "engine=dispatch,clock=cpu", wired),
  setup.variant("sample", "engine=sample,clock=cpu", stock),
  setup.variant("hook", "engine=hook,clock=cpu", stock),
}

return setup
