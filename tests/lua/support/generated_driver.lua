-- usage: lua generated_driver.lua profiled|hooked PROGRAM...
--
-- Runs generated programs and prints their checksums. When hooked, it counts
-- their lines and calls with debug.sethook, and writes them to counted.lua.
local hooked = arg[1] == "hooked"
local source, hits, calls

local function count(event, line)
  local info = debug.getinfo(2, "S")
  if info.source ~= source then return end
  if event == "line" then
    hits[line] = (hits[line] or 0) + 1
  else
    calls[info.linedefined] = (calls[info.linedefined] or 0) + 1
  end
end

-- A hook that is written in Lua does not pass to new coroutines.
local function spawn(body)
  local thread = coroutine.create(body)
  if hooked then debug.sethook(thread, count, "cl") end
  return thread
end

local function constructor(counts)
  local fields = {}
  for line, number in pairs(counts) do
    fields[#fields + 1] = ("[%d]=%d"):format(line, number)
  end
  return "{" .. table.concat(fields, ",") .. "}"
end

local rows = {}
if hooked then debug.sethook(count, "cl") end
for index = 2, #arg do
  source, hits, calls = "@" .. arg[index], {}, {}
  print(arg[index], assert(loadfile(arg[index]))(spawn))
  rows[#rows + 1] = ("[%q] = { hits = %s, calls = %s },\n")
    :format(arg[index], constructor(hits), constructor(calls))
end

if hooked then
  local file = assert(io.open("counted.lua", "w"))
  assert(file:write("return {\n", table.concat(rows), "}\n"))
  file:close()
end
