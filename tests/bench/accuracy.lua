-- How far each engine's times are from those of an unprofiled run.
local measure = require "measure"
local setup = require "setup"

local function profile_of(engine, arguments)
  measure.time(engine.prefix .. arguments)
  return setup.last_profile()
end

local function shares(times)
  local sum, result = 0, {}
  for _, time in pairs(times) do sum = sum + time end
  for key, time in pairs(times) do result[key] = time / sum end
  return result, sum
end

-- mix.lua prints what each of its phases took.
local function true_phases()
  local _, _, output = measure.time(setup.plain.prefix .. setup.script "mix")
  local times = {}
  for name, seconds in output:gmatch "(%S+) (%S+)" do
    times[name] = tonumber(seconds)
  end
  return times
end

local function profiled_phases(engine, names)
  local times = {}
  for _, row in ipairs(profile_of(engine, setup.script "mix").functions) do
    if names[row.name] then times[row.name] = row.total_ns end
  end
  return times
end

local function overlap(truth, times)
  local seen, sum = shares(times), 0
  for name, share in pairs((shares(truth))) do
    sum = sum + math.min(share, seen[name] or 0)
  end
  return sum
end

-- The truth is the sum of the unprofiled runs, which differ from it too.
local function overlap_row(rounds)
  local truth, runs = {}, { {}, {}, {}, {} }
  for round = 1, rounds do
    runs[4][round] = true_phases()
    for name, seconds in pairs(runs[4][round]) do
      truth[name] = (truth[name] or 0) + seconds
    end
    for index, engine in ipairs(setup.engines) do
      runs[index][round] = profiled_phases(engine, truth)
    end
  end
  local row = { "overlap with the true shares of mix.lua" }
  for index, column in ipairs(runs) do
    local values = {}
    for round, times in ipairs(column) do
      values[round] = overlap(truth, times)
    end
    row[index + 1] = measure.spread(values, "%.3f")
  end
  return row
end

-- The four lines of straight.lua hold 1, 2, 4 and 8 copies of one operation.
local function judge_straight(profile)
  local times, worst, ordered = {}, 0, true
  for _, line in ipairs(profile.files[1].lines) do
    local copies = tonumber((line.text or ""):match "%-%- (%d) cop")
    if copies then times[copies] = line.self_ns end
  end
  local seen = shares(times)
  for _, copies in ipairs { 1, 2, 4, 8 } do
    worst = math.max(worst, 100 * math.abs(seen[copies] - copies / 15))
    ordered = ordered and seen[copies] > (seen[copies // 2] or 0)
  end
  return worst, ordered and 1 or 0
end

local function straight_rows(rounds)
  local errors = { "straight.lua, worst line's error in points" }
  local orders = { "straight.lua, rounds in the right order" }
  for index, engine in ipairs(setup.engines) do
    local values, right = {}, 0
    for round = 1, rounds do
      local worst, ordered =
        judge_straight(profile_of(engine, setup.script("straight", 3)))
      values[round], right = worst, right + ordered
    end
    errors[index + 1] = measure.spread(values, "%.1f")
    orders[index + 1] = ("%d of %d"):format(right, rounds)
  end
  return errors, orders
end

local function reported_share(_, plain_seconds)
  local profile = setup.last_profile()
  return (profile.elapsed_ns - profile.overhead_ns) / 1e9 / plain_seconds
end

-- Two runs that share a processor can be compared only on the CPU clock.
local function compare_times(workload, rounds)
  local row = { workload.name }
  for index, engine in ipairs(setup.cpu_engines) do
    row[index + 1] = measure.spread(measure.rounds_beside(rounds,
      engine.prefix .. workload.arguments,
      setup.plain.prefix .. workload.arguments, workload.status,
      reported_share))
  end
  return row
end

return function(settings)
  io.stderr:write "measuring accuracy\n"
  measure.print_table("Accuracy", {
    { "", "dispatch", "sample", "hook", "an unprofiled run" },
    overlap_row(settings.rounds), straight_rows(settings.rounds),
  })
  local rows = { { "workload", "dispatch", "sample", "hook" } }
  for _, workload in ipairs(setup.workloads) do
    if workload.name:find(settings.workloads) then
      rows[#rows + 1] = compare_times(workload, settings.rounds)
    end
  end
  measure.print_table("Reported CPU time against the unprofiled run's", rows)
end
