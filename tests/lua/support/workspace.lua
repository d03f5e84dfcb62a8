-- A fresh directory for one test, and commands that run in it.
local build = require "support.build"
local lfs = require "lfs"
local versions = require "support.versions"

local Workspace = {}
Workspace.__index = Workspace

local time_limit_seconds = 120
local timed_out_status = 124

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local function read_file(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function write_file(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

-- Profiles hold paths without symbolic links, so tests must start from one.
local function empty_scratch_directory()
  local command = ("rm -rf X && mkdir -p X && cd X && pwd -P")
    :gsub("X", function() return quote(build.scratch_directory) end)
  local pipe <close> = assert(io.popen(command))
  return assert(pipe:read "l")
end

local scratch_directory = empty_scratch_directory()
local workspace_count = 0

-- `files` maps relative paths to their text.
function Workspace.new(files)
  workspace_count = workspace_count + 1
  local directory = scratch_directory .. "/" .. workspace_count
  assert(lfs.mkdir(directory))
  local self = setmetatable({ directory = directory }, Workspace)
  for name, text in pairs(files or {}) do
    self:write(name, text)
  end
  return self
end

function Workspace:path(name)
  return name:sub(1, 1) == "/" and name or self.directory .. "/" .. name
end

function Workspace:write(name, text)
  for slash in name:gmatch "()/" do
    lfs.mkdir(self:path(name:sub(1, slash - 1)))
  end
  write_file(self:path(name),
    name:find "%.lua$" and versions.translate(text) or text)
end

function Workspace:read(name)
  return read_file(self:path(name))
end

-- Returns the sorted names that match a pattern, in a subdirectory if given.
function Workspace:list(pattern, subdirectory)
  local names = {}
  for name in lfs.dir(self:path(subdirectory or ".")) do
    if name ~= "." and name ~= ".." and name:find(pattern) then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
end

-- Nothing of the developer's own, such as LUA_INIT, reaches a command.
local function environment_words(variables)
  local words = {
    "env -i",
    quote("PATH=" .. os.getenv "PATH"),
    quote("LUA_CPATH=" .. build.test_module_path .. ";;"),
    build.system_path and quote("LUA_PATH=" .. build.system_path .. ";;"),
  }
  for name, value in pairs(variables) do
    words[#words + 1] = quote(name .. "=" .. value)
  end
  return table.concat(words, " ")
end

local function shell_line(directory, prefix, command)
  local words = {}
  for index, word in ipairs(command) do
    words[index] = quote(word)
  end
  return ("cd %s && exec timeout -k 5 %d %s %s >%s 2>%s"):format(
    quote(directory), command.seconds or time_limit_seconds,
    environment_words(command.environment or {}), table.concat(words, " "),
    quote(prefix .. ".out"), quote(prefix .. ".err"))
end

local function collect(prefix, command, line, _, ending, code)
  local errors = read_file(prefix .. ".err")
  local crashed = ending == "signal" and code ~= command.expected_signal
  if crashed or code == timed_out_status or errors:find "Sanitizer"
    or errors:find ": runtime error: " then
    error(("%s\nended with %s %d\n%s"):format(line, ending, code, errors), 2)
  end
  return {
    status = ending == "signal" and 128 + code or code,
    signal = ending == "signal" and code or nil,
    output = read_file(prefix .. ".out"),
    errors = errors,
  }
end

-- `command` is a list of words, with optional fields `environment`, `input`
-- and `seconds`. Returns `status`, `output` and `errors`. A hang, a crash or a
-- sanitizer's report fails the test, whatever else it expects.
function Workspace:run(command)
  write_file(self.directory .. ".in", command.input or "")
  local line = shell_line(self.directory, self.directory, command)
    .. " <" .. quote(self.directory .. ".in")
  return collect(self.directory, command, line, os.execute(line))
end

-- Like `run`, but returns at once with the command's standard input, and a
-- function that closes it, waits for the end and returns the result.
function Workspace:start(command)
  local prefix = self.directory .. ".background"
  local line = shell_line(self.directory, prefix, command)
  local input = assert(io.popen(line, "w"))
  return input, function()
    return collect(prefix, command, line, input:close())
  end
end

function Workspace:has(name)
  return lfs.attributes(self:path(name)) ~= nil
end

-- Like `run`, for a command that must succeed.
function Workspace:succeed(command)
  local result = self:run(command)
  if result.status ~= 0 then
    error(("%s\nin %s ended with status %d\n%s"):format(
      table.concat(command, " "), self.directory, result.status,
      result.errors), 2)
  end
  return result
end

return Workspace
