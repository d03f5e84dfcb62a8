-- The Python host beside line_profiler, on the same code and the same Python.
local judge = require "judge"
local measure = require "measure"
local setup = require "setup"

local function command(version, workload, tool)
  local name = "python" .. version
  return ("env -u LINEPROF PYTHONPATH=%s %s -B %s %s %s"):format(
    measure.quote(("%s/lib/%s/site-packages"):format(setup.build, name)),
    measure.quote(("%s/tools/%s/bin/python3"):format(setup.build, name)),
    measure.quote(setup.source .. "/tests/bench/workloads/python.py"),
    workload, tool)
end

-- The mean of each figure, over the runs that printed `output`.
local function figures_in(output)
  local sums, runs = {}, select(2, output:gsub("spent", ""))
  for name, seconds in output:gmatch "(%S+) (%S+)" do
    sums[name] = (sums[name] or 0) + seconds / runs
  end
  return sums
end

-- The workload times itself, which leaves the tools' imports out. Returns a
-- list for each figure, with `compare` of it and plain Python for each round.
local function beside_plain(version, workload, tool, rounds, compare)
  local columns = { {}, {} }
  measure.rounds_beside(rounds, command(version, workload, tool),
    command(version, workload, "plain"), 0, function(_, _, output, plain)
      local values = { compare(figures_in(output), figures_in(plain)) }
      for index, value in ipairs(values) do
        table.insert(columns[index], value)
      end
    end)
  return table.unpack(columns)
end

local function slowdowns(seen, plain)
  return seen.spent / plain.spent, seen.reported and seen.reported / plain.spent
end

local function overlap(seen, plain)
  seen.spent, seen.reported, plain.spent = nil, nil, nil
  return judge.overlap(plain, seen)
end

local function workload_row(version, workload, rounds)
  local function run(tool)
    return beside_plain(version, workload, tool, rounds, slowdowns)
  end
  local ours, reported = run "lineprof"
  local theirs = run "line_profiler"
  local added = (measure.median(ours) - 1) / (measure.median(theirs) - 1)
  return {
    workload, measure.spread(ours), measure.spread(theirs),
    ("%.2f"):format(added), measure.spread(reported),
    measure.spread((run "wrapped")),
  }
end

local function measure_version(version, settings)
  local rows = { {
    "workload", "lineprof", "line_profiler", "added time, ours / theirs",
    "reported / unprofiled", "not chosen",
  } }
  for _, workload in ipairs { "loop", "recursion", "generators", "library" } do
    if workload:find(settings.workloads) then
      rows[#rows + 1] = workload_row(version, workload, settings.rounds)
    end
  end
  measure.print_table("CPU time against plain Python " .. version, rows)
  print("\nOverlap with the true shares of the mix: " .. measure.spread(
    (beside_plain(version, "mix", "lineprof", settings.rounds, overlap))))
end

-- The option for columns chooses among the versions.
return function(settings)
  for _, version in ipairs { "3.11", "3.12", "3.13", "3.14" } do
    if version:find(settings.columns) then
      measure_version(version, settings)
    end
  end
end
