-- The Python host beside line_profiler, on the same code.
local measure = require "measure"
local setup = require "setup"

local function command(workload, tool)
  return ("env -u LINEPROF PYTHONPATH=%s /usr/bin/python3 -B %s %s %s"):format(
    measure.quote(setup.build .. "/lib/python3.11/site-packages"),
    measure.quote(setup.source .. "/tests/bench/workloads/python.py"),
    workload, tool)
end

local function numbers_in(text)
  local numbers = {}
  for word in text:gmatch "%S+" do numbers[#numbers + 1] = tonumber(word) end
  return numbers
end

-- The workload times itself, which leaves the tools' imports out. Returns the
-- time spent and the time reported, against plain Python, for each round.
local function slowdowns(workload, tool, rounds)
  local reported = {}
  local spent = measure.rounds_beside(rounds, command(workload, tool),
    command(workload, "plain"), 0, function(_, _, output, plain_output)
      local plain = measure.median(numbers_in(plain_output))
      local times = numbers_in(output)
      reported[#reported + 1] = times[2] and times[2] / plain
      return times[1] / plain
    end)
  return spent, reported
end

return function(settings)
  local rows = { {
    "workload", "lineprof", "line_profiler", "added time, ours / theirs",
    "reported / unprofiled",
  } }
  for _, workload in ipairs { "loop", "recursion", "generators", "library" } do
    local ours, reported = slowdowns(workload, "lineprof", settings.rounds)
    local theirs = slowdowns(workload, "line_profiler", settings.rounds)
    local added = (measure.median(ours) - 1) / (measure.median(theirs) - 1)
    rows[#rows + 1] = {
      workload, measure.spread(ours), measure.spread(theirs),
      ("%.2f"):format(added), measure.spread(reported),
    }
  end
  measure.print_table("CPU time against plain Python", rows)
end
