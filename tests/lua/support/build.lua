-- Where the things under test are. CTest says, through the environment.
local function setting(name)
  return os.getenv(name) or error(name .. " is unset; use scripts/test")
end

local directory = setting "TEST_BUILD_DIR"
local preload = os.getenv "TEST_PRELOAD"

return {
  source_directory = setting "TEST_SOURCE_DIR",
  scratch_directory = setting "TEST_SCRATCH_DIR",
  command = directory .. "/bin/lineprof",
  wired_lua = directory .. "/bin/lineprof-lua",
  stock_lua = setting "TEST_STOCK_LUA",
  module_path = directory .. "/lib/lua/5.4/?.so",
  test_module_path = directory .. "/tests/lua/modules/?.so",
  sanitizer_runtime = preload ~= "" and preload or nil,
}
