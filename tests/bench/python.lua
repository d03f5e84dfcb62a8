-- The Python host beside line_profiler, on the same code.
local measure = require "measure"
local setup = require "setup"

local function seconds(workload, tool)
  local _, _, output = measure.time(
    ("env -u LINEPROF PYTHONPATH=%s /usr/bin/python3 -B %s %s %s"):format(
      measure.quote(setup.build .. "/lib/python3.11/site-packages"),
      measure.quote(setup.source .. "/tests/bench/workloads/python.py"),
      workload, tool))
  local spent, reported = output:match "(%S+)%s*(%S*)"
  return tonumber(spent), tonumber(reported)
end

local function run_round(workload)
  local plain = seconds(workload, "plain")
  local ours, reported = seconds(workload, "lineprof")
  local theirs = seconds(workload, "line_profiler")
  return {
    ours / plain, theirs / plain, (ours - plain) / (theirs - plain),
    reported / plain,
  }
end

return function(settings)
  local rows = { {
    "workload", "lineprof", "line_profiler", "added time, ours / theirs",
    "reported / unprofiled",
  } }
  for _, workload in ipairs { "loop", "recursion", "generators", "library" } do
    local columns, row = { {}, {}, {}, {} }, { workload }
    for round = 1, settings.rounds do
      for index, figure in ipairs(run_round(workload)) do
        columns[index][round] = figure
      end
    end
    for index, values in ipairs(columns) do
      row[index + 1] = measure.spread(values)
    end
    rows[#rows + 1] = row
  end
  measure.print_table("CPU time against plain Python", rows)
end
