-- Whether recording, saving and reporting grow faster than the job.
local measure = require "measure"
local setup = require "setup"

local shapes = {
  { "files", "100,000 lines in 2,000 files" },
  { "coroutines", "100,000 live coroutines" },
  { "depth", "a stack 150,000 deep" },
  { "states", "eight states in threads, against one" },
}

local formats = {
  "listing", "json", "functions", "tree", "bytecode", "html", "callgrind",
  "pprof", "speedscope", "folded", "lcov", "dprof",
}

local function write_files()
  local one_function = [[
functions[#functions + 1] = function(value)
  value = value * 3 + %d
  if value %% 2 == 0 then value = value // 2 end
  value = value - 1
  value = value %% 1000
  return math.abs(value)
end

]]
  measure.time "mkdir -p large"
  for number = 1, 2000 do
    local file <close> = assert(io.open(("large/%d.lua"):format(number), "w"))
    file:write("local functions = {}\n",
      one_function:format(number):rep(6), "return functions\n")
  end
end

local function arguments(size, shape)
  return setup.script("large", size) .. " " .. shape
end

local function cost(engine, size, shape, rounds)
  return measure.median(measure.rounds_beside(rounds,
    engine.prefix .. arguments(size, shape),
    setup.plain.prefix .. arguments(size, shape), 0,
    function(seconds, base_seconds) return seconds / base_seconds end))
end

local function recording_rows(settings)
  local rows = { { "job", "dispatch", "sample", "hook" } }
  for _, shape in ipairs(shapes) do
    if shape[1]:find(settings.workloads) then
      local row = { shape[2] }
      for index, engine in ipairs(setup.engines) do
        row[index + 1] = ("%.2f, %.2f"):format(
          cost(engine, 1, shape[1], settings.rounds),
          cost(engine, 10, shape[1], settings.rounds))
      end
      rows[#rows + 1] = row
    end
  end
  return rows
end

local function report_row(name, words)
  local seconds = {}
  for _, size in ipairs { 1, 10 } do
    seconds[size] = measure.time(setup.command .. " "
      .. words:gsub("FILE", "files" .. size) .. " >/dev/null")
  end
  return { name, ("%.1f"):format(seconds[10] / seconds[1]) }
end

local function report_rows()
  for _, size in ipairs { 1, 10 } do
    measure.time(("%s%s && mv profile files%d")
      :format(setup.dispatch.prefix, arguments(size, "files"), size))
  end
  local rows = {
    { "command", "growth" }, report_row("merge", "merge -o - FILE FILE"),
    report_row("diff", "diff FILE FILE"),
  }
  for _, format in ipairs(formats) do
    rows[#rows + 1] = report_row(format, "report FILE --format " .. format)
  end
  return rows
end

return function(settings)
  write_files()
  measure.print_table("CPU time against plain Lua, with the save: at a tenth "
    .. "of the size, and at the whole", recording_rows(settings))
  measure.print_table("CPU time for 2,000 files against 200", report_rows())
end
