-- LuaJIT under lineprof, beside plain LuaJIT and its own profiler, jit.p.
local judge = require "judge"
local measure = require "measure"
local setup = require "setup"

local function variant(name, options, words)
  local made = setup.variant(name, options, "luajit " .. words)
  made.prefix = made.prefix:gsub("/lib/lua/[%d.]+/", "/lib/lua/5.1/")
  return made
end

local plain = variant("plain", nil, "")
local sample = variant("sample", "engine=sample", "-l lineprof")
local own_profiler = variant("jit.p", nil, "-jp=l,jit.p.out")

local function own(name, scale)
  return { name = name, arguments = setup.script(name, scale) }
end

-- Each is sized to last a third of a second or more with the compiler on.
local workloads = {
  setup.workloads[1], own("dkjson", 2), own("penlight", 0.5), own "mix",
  own "straight", own("calls", 10), own("recursion", 15), own("coroutines", 4),
  own("allocation", 2), own("loops", 8),
}

local function chosen_workloads(settings)
  local chosen = {}
  for _, workload in ipairs(workloads) do
    if workload.name:find(settings.workloads) then
      chosen[#chosen + 1] = workload
    end
  end
  return chosen
end

local parts = {}

function parts.cost(settings)
  local rows, medians = { { "workload", "sample", "jit.p" } }, { {}, {} }
  for _, workload in ipairs(chosen_workloads(settings)) do
    local row = { workload.name }
    for index, column in ipairs { sample, own_profiler } do
      local values = measure.rounds_beside(settings.rounds,
        column.prefix .. workload.arguments, plain.prefix .. workload.arguments,
        workload.status, function(seconds, base) return seconds / base end)
      row[index + 1] = measure.spread(values)
      table.insert(medians[index], measure.median(values))
    end
    rows[#rows + 1] = row
  end
  rows[#rows + 1] = {
    "geometric mean", ("%.3f"):format(measure.geometric_mean(medians[1])),
    ("%.3f"):format(measure.geometric_mean(medians[2])),
  }
  measure.print_table("CPU time against plain luajit", rows)
end

local function true_phases(arguments)
  local _, _, output = measure.time(plain.prefix .. arguments)
  return judge.phases_printed(output)
end

-- jit.p counts stacks of lines, and a line is in the last function above it.
local function own_profilers_phases(arguments, truth)
  local times, lines = {}, {}
  local number = 0
  for line in io.lines(setup.source .. "/tests/bench/workloads/mix.lua") do
    number = number + 1
    lines[number] = line:match "^local function (%S+)%("
  end
  measure.time(variant("", nil, "-jp=l-9rm0i1,jit.p.out").prefix .. arguments)
  for count, stack in measure.read "jit.p.out":gmatch "(%d+) +([^\n]*)" do
    for line in stack:gmatch "mix.lua:(%d+)" do
      local start = tonumber(line)
      while start > 1 and not lines[start] do start = start - 1 end
      if truth[lines[start] or ""] then
        times[lines[start]] = (times[lines[start]] or 0) + tonumber(count)
        break
      end
    end
  end
  return times
end

-- The truth is the sum of the unprofiled runs, which differ from it too.
function parts.accuracy(settings)
  local arguments = setup.script("mix", 5)
  local truth, runs, errors = {}, { {}, {}, {} }, {}
  for round = 1, settings.rounds do
    runs[3][round] = true_phases(arguments)
    for name, seconds in pairs(runs[3][round]) do
      truth[name] = (truth[name] or 0) + seconds
    end
    measure.time(sample.prefix .. arguments)
    runs[1][round] = judge.phases_in(setup.last_profile(), truth)
    runs[2][round] = own_profilers_phases(arguments, truth)
    measure.time(sample.prefix .. setup.script("straight", 3))
    errors[round] = judge.straight(setup.last_profile())
  end
  local row = { "overlap with the true shares of mix.lua" }
  for index, column in ipairs(runs) do
    local values = {}
    for round, times in ipairs(column) do
      values[round] = judge.overlap(truth, times)
    end
    row[index + 1] = measure.spread(values, "%.3f")
  end
  measure.print_table("Accuracy with the compiler on", {
    { "", "sample", "jit.p", "an unprofiled run" }, row,
    { "straight.lua, worst line's error in points",
      measure.spread(errors, "%.1f") },
  })
end

local function peak_kilobytes(column, arguments)
  local _, _, output = measure.time(column.prefix .. "-e " .. measure.quote [[
    kept = newproxy(true)
    getmetatable(kept).__gc = function()
      print(io.open "/proc/self/status":read "*a":match "VmHWM:%s*(%d+)")
    end]] .. " " .. arguments)
  return tonumber(output:match "(%d+)\n$")
end

function parts.memory()
  local rows = { { "workload", "a run", "ten times as long" } }
  for name, scale in pairs { recursion = 10, coroutines = 3 } do
    local row = { name }
    for index, factor in ipairs { 1, 10 } do
      local arguments = setup.script(name, scale * factor)
      row[index + 1] = tostring(
        peak_kilobytes(sample, arguments) - peak_kilobytes(plain, arguments))
    end
    rows[#rows + 1] = row
  end
  measure.print_table("Kilobytes that sample adds to the peak memory", rows)
end

function parts.hook(settings)
  local hook = variant("hook", "engine=hook,clock=cpu", "-l lineprof")
  local interpreter = variant("interpreter", nil, "-joff")
  local rows = { { "workload", "CPU time", "reported time" } }
  for _, workload in ipairs { own("dkjson", 0.3), own("mix", 0.1) } do
    local reported = {}
    local costs = measure.rounds_beside(settings.rounds,
      hook.prefix .. workload.arguments,
      interpreter.prefix .. workload.arguments, nil, function(seconds, base)
        local profile = setup.last_profile()
        reported[#reported + 1] =
          (profile.elapsed_ns - profile.overhead_ns) / 1e9 / base
        return seconds / base
      end)
    rows[#rows + 1] =
      { workload.name, measure.spread(costs, "%.1f"), measure.spread(reported) }
  end
  measure.print_table("hook against luajit -joff", rows)
end

function parts.nginx(settings) require "nginx"(settings, "in turn") end
function parts.shared(settings) require "nginx"(settings, "at once") end

return function(settings)
  for name in ("cost accuracy memory hook nginx shared"):gmatch "%a+" do
    if name:find(settings.columns) then parts[name](settings) end
  end
end
