-- Where the things under test are. CTest says, through the environment.
local function setting(name)
  return os.getenv(name) or error(name .. " is unset; use scripts/test")
end

local directory = setting "TEST_BUILD_DIR"
local preload = os.getenv "TEST_PRELOAD"

-- The Lua that the programs under test run on. The specs run on 5.4.
local version = setting "TEST_LUA_VERSION"
local suffix = version == "5.4" and "" or version

-- scripts/portability names another Lua 5.4 to use as the stock one. That Lua
-- is told where the system's modules are, which it may not know.
local other_lua = os.getenv "TEST_OTHER_LUA"
local system_modules = other_lua and ";" .. package.cpath or ""

-- It also says when the programs under test are for another system than the
-- one that runs the specs, and where that system's C modules are.
local module_folder = os.getenv "TEST_SYSTEM_MODULES"
if module_folder then
  system_modules = (";%s/%s/?.so"):format(module_folder, version)
end

-- LuaJIT stands in for the stock Lua 5.1, and has no wired twin.
local luajit = os.getenv "TEST_LUAJIT"

local stock_lua = luajit or other_lua or setting "TEST_STOCK_LUA"

return {
  version = version,
  is_luajit = luajit ~= nil,
  system = os.getenv "TEST_SYSTEM",
  source_directory = setting "TEST_SOURCE_DIR",
  scratch_directory = setting "TEST_SCRATCH_DIR",
  command = directory .. "/bin/lineprof",
  wired_lua = directory .. "/bin/lineprof-lua" .. suffix,
  stock_lua = stock_lua,
  luac = stock_lua:gsub("lua([^/]*)$", "luac%1"),
  stock_only = luajit ~= nil or os.getenv "TEST_STOCK_ONLY" ~= nil,
  module_path = directory .. "/lib/lua/" .. version .. "/?.so",
  test_module_path = directory .. "/tests/lua/modules" .. suffix .. "/?.so"
    .. system_modules,
  system_path = other_lua and package.path,
  sanitizer_runtime = preload ~= "" and preload or nil,
}
