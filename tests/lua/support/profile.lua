-- A saved profile, as `lineprof report --format json` shows it. Every profile
-- that a test loads is checked to add up.
local assert = require "luassert"
local build = require "support.build"
local json = require "dkjson"

local Profile = {}
Profile.__index = Profile

local function sum(rows, field)
  local total = 0
  for _, row in ipairs(rows or {}) do
    total = total + (row[field] or 0)
  end
  return total
end

local function check_row(row, program_ns, where)
  for field, value in pairs(row) do
    assert(type(value) ~= "number" or value >= 0 or field:find "^live_",
      where .. ": negative " .. field)
  end
  assert(row.self_ns <= row.total_ns, where .. ": self is above total")
  assert(row.total_ns <= program_ns, where .. ": total is above 100%")
end

local function check_line(line, program_ns, where)
  check_row(line, program_ns, where)
  local parts = line.self_ns + sum(line.callees, "total_ns")
  assert(line.total_ns == parts, where .. ": total is not self plus callees")
end

local function check_adds_up(profile)
  local program_ns = profile.elapsed_ns - profile.overhead_ns
  assert(profile.overhead_ns >= 0, "the overhead is negative")
  assert.equal(program_ns, sum(profile.functions, "self_ns"),
    "self times and the overhead must make the elapsed time")
  for _, row in ipairs(profile.functions) do
    check_row(row, program_ns, row.name)
  end
  for _, file in ipairs(profile.files) do
    for _, line in ipairs(file.lines) do
      check_line(line, program_ns, file.path .. ":" .. line.line)
    end
  end
end

local function report(workspace, ...)
  return workspace:succeed({ build.command, "report", ... }).output
end

function Profile.decode(workspace, text)
  local profile, _, problem = json.decode(text)
  assert(profile, problem)
  check_adds_up(profile)
  profile.workspace = workspace
  return setmetatable(profile, Profile)
end

-- An interval alone can have live bytes below zero.
local function check_live(profile)
  for _, row in ipairs(profile.interval and {} or profile.functions) do
    assert((row.live_bytes or 0) >= 0 and (row.live_objects or 0) >= 0,
      row.name .. ": negative live bytes")
  end
end

function Profile.load(workspace, name)
  local text = report(workspace, "--format", "json", name)
  local profile = Profile.decode(workspace, text)
  check_live(profile)
  profile.saved_as = name
  return profile
end

-- The arguments are options of `lineprof report`.
function Profile:listing(...)
  local words = { ... }
  words[#words + 1] = self.saved_as
  return report(self.workspace, table.unpack(words))
end

-- `name` is a path in the workspace, or a chunk's label.
function Profile:is_named(path, name)
  return path == name or path == self.workspace:path(name)
end

-- One name has several entries when it stood for several texts.
function Profile:files_named(name)
  local found = {}
  for _, file in ipairs(self.files) do
    if self:is_named(file.path, name) then found[#found + 1] = file end
  end
  return found
end

function Profile:file(name)
  local found = self:files_named(name)
  assert.equal(1, #found, "the number of files called " .. name)
  return found[1]
end

function Profile:line(number, name)
  for _, line in ipairs(self:file(name or "app.lua").lines) do
    if line.line == number then return line end
  end
  error(("line %d is not in the profile"):format(number), 2)
end

-- Returns an entry of `files` as hits by line.
function Profile.hits_of(file)
  local hits = {}
  for _, line in ipairs(file.lines) do
    hits[line.line] = line.hits
  end
  return hits
end

function Profile:hits(name)
  return Profile.hits_of(self:file(name))
end

-- A hook knows nothing of lines that never ran.
function Profile:nonzero_hits(name)
  local hits = self:hits(name)
  for line, count in pairs(hits) do
    if count == 0 then hits[line] = nil end
  end
  return hits
end

-- Returns the calls of a file's functions, added up by their first line.
function Profile:calls(name)
  local calls = {}
  for _, row in ipairs(self.functions) do
    if row.calls and row.path and self:is_named(row.path, name) then
      local line = row.line or 0
      calls[line] = (calls[line] or 0) + row.calls
    end
  end
  return calls
end

function Profile:function_named(name)
  local found, names = {}, {}
  for index, row in ipairs(self.functions) do
    names[index] = row.name
    if row.name == name then found[#found + 1] = row end
  end
  assert.equal(1, #found,
    ("functions called %s among %s"):format(name, table.concat(names, ", ")))
  return found[1]
end

-- Returns the calls that a line of app.lua made, by the callee's name.
-- Pseudo-functions, such as the collector, come and go from run to run.
function Profile:callees(number)
  local calls = {}
  for _, callee in ipairs(self:line(number).callees or {}) do
    if not callee.name:find "^%(" then
      calls[callee.name] = (calls[callee.name] or 0) + callee.calls
    end
  end
  return calls
end

-- Returns the total time of a line of app.lua, which may have none yet.
function Profile:seconds(number)
  for _, file in ipairs(self:files_named "app.lua") do
    for _, line in ipairs(file.lines) do
      if line.line == number then return line.total_ns / 1e9 end
    end
  end
  return 0
end

function Profile:all_notes()
  return table.concat(self.notes, "\n")
end

-- Returns a time as a fraction of the program's.
function Profile:share(time_ns)
  return time_ns / (self.elapsed_ns - self.overhead_ns)
end

return Profile
