-- The engines, and the command lines that reach them.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local busted = require "busted"

local Engine = {}
Engine.__index = Engine

local engines = {
  dispatch = setmetatable({
    name = "dispatch",
    interpreter = build.wired_lua,
    loading_words = {},
    environment = {},
  }, Engine),
  hook = setmetatable({
    name = "hook",
    interpreter = build.stock_lua,
    loading_words = { "-l", "lineprof" },
    choice = build.is_luajit and "engine=hook," or nil,
    environment = {
      LUA_CPATH = build.module_path .. ";" .. build.test_module_path .. ";;",
      LD_PRELOAD = build.sanitizer_runtime,
      -- Else the leak check crashes on a loaded module's thread-local data.
      ASAN_OPTIONS = build.sanitizer_runtime and "intercept_tls_get_addr=0",
    },
  }, Engine),
}

local function merged(...)
  local result = {}
  for _, fields in ipairs { ... } do
    for key, value in pairs(fields) do
      result[key] = value
    end
  end
  return result
end

engines.sample = setmetatable(
  merged(engines.hook, { name = "sample", choice = "engine=sample," }), Engine)

local function prefixed(words, command)
  local result = merged(command, words)
  return table.move(command, 1, #command, #words + 1, result)
end

-- Returns a command for Workspace:run in which the engine's interpreter gets
-- these arguments. The module can be required, and nothing is switched on.
function Engine:lua(arguments)
  local command = prefixed({ self.interpreter }, arguments)
  command.environment = merged(self.environment, arguments.environment)
  return command
end

-- The same, with the module loaded and LINEPROF set to `setting`.
function Engine:lua_with(setting, arguments)
  local command = self:lua(prefixed(self.loading_words, arguments))
  command.environment.LINEPROF = setting and (self.choice or "") .. setting
  return command
end

local function workspace_with(files)
  return Workspace.new(type(files) == "string" and { ["app.lua"] = files }
    or files)
end

-- Runs app.lua, which must succeed, under LINEPROF. `files` is its text, or a
-- table of files. Returns the profile, the run's result and the workspace.
function Engine:profile(files, setting)
  local workspace = workspace_with(files)
  local result =
    workspace:succeed(self:lua_with(setting or "quiet", { "app.lua" }))
  local profile = Profile.load(workspace, "app.lua.lineprof")
  busted.assert.equal(self.name, profile.engine)
  return profile, result, workspace
end

-- Runs an app.lua that uses the module itself, and must succeed. Returns the
-- workspace and the run's result.
function Engine:run(files)
  local workspace = workspace_with(files)
  return workspace, workspace:succeed(self:lua { "app.lua" })
end

local function describer(...)
  local chosen = { ... }
  return function(subject, body)
    for _, engine in ipairs(chosen) do
      if engine ~= engines.dispatch or not build.stock_only then
        busted.describe(("%s under %s:"):format(subject, engine.name),
          function() body(engine) end)
      end
    end
  end
end

-- These declare the tests in `body` once for each engine that counts, for each
-- that runs on stock Lua, and for all three.
engines.describe = describer(engines.dispatch, engines.hook)
engines.describe_stock = describer(engines.hook, engines.sample)
engines.describe_all = describer(engines.dispatch, engines.hook, engines.sample)

return engines
