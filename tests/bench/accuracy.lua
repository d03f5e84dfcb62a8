-- How far each engine's times are from those of an unprofiled run.
local json = require "dkjson"
local measure = require "measure"
local setup = require "setup"

local function profile_of(engine, arguments, status)
  measure.time(engine.prefix .. arguments, status)
  local _, _, text =
    measure.time(setup.command .. " report --format json profile")
  return json.decode(text)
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

local function overlap(truth, profile)
  local times = {}
  for _, row in ipairs(profile.functions) do
    if truth[row.name] then times[row.name] = row.total_ns end
  end
  local seen, sum = shares(times), 0
  for name, share in pairs((shares(truth))) do
    sum = sum + math.min(share, seen[name] or 0)
  end
  return sum
end

local function reported_seconds(profile)
  return (profile.elapsed_ns - profile.overhead_ns) / 1e9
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

local function run_round(results)
  local truth = true_phases()
  for _, engine in ipairs(setup.engines) do
    local figures = {
      overlap(truth, profile_of(engine, setup.script "mix")),
      judge_straight(profile_of(engine, setup.script("straight", 3))),
    }
    for index, figure in ipairs(figures) do
      table.insert(results[index][engine], figure)
    end
  end
end

local function compare_times(workload, settings)
  local ratios, row = { {}, {}, {} }, { workload.name }
  for round = 1, settings.rounds do
    local _, seconds =
      measure.time(setup.plain.prefix .. workload.arguments, workload.status)
    for index, engine in ipairs(setup.engines) do
      local profile = profile_of(engine, workload.arguments, workload.status)
      ratios[index][round] = reported_seconds(profile) / seconds
    end
  end
  for index, values in ipairs(ratios) do
    row[index + 1] = measure.spread(values)
  end
  return row
end

local function print_times(settings)
  local rows = { { "workload", "dispatch", "sample", "hook" } }
  for _, workload in ipairs(setup.workloads) do
    if workload.name:find(settings.workloads) then
      rows[#rows + 1] = compare_times(workload, settings)
    end
  end
  measure.print_table("Reported time against the unprofiled run's", rows)
end

local function count_true(values)
  local count = 0
  for _, value in ipairs(values) do count = count + value end
  return ("%d of %d"):format(count, #values)
end

local measures = {
  { "overlap with the true shares of mix.lua", measure.spread },
  {
    "straight.lua, worst line's error in points",
    function(values) return measure.spread(values, "%.1f") end,
  },
  { "straight.lua, rounds in the right order", count_true },
}

return function(settings)
  local results, rows = {}, { { "", "dispatch", "sample", "hook" } }
  for index in ipairs(measures) do
    results[index] = {}
    for _, engine in ipairs(setup.engines) do results[index][engine] = {} end
  end
  for round = 1, settings.rounds do
    io.stderr:write("measuring accuracy, round ", round, "\n")
    run_round(results)
  end
  for index, entry in ipairs(measures) do
    local row = { entry[1] }
    for _, engine in ipairs(setup.engines) do
      row[#row + 1] = entry[2](results[index][engine])
    end
    rows[#rows + 1] = row
  end
  measure.print_table("Accuracy", rows)
  print_times(settings)
end
