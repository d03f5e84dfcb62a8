-- How far each engine's times are from those of an unprofiled run.
local judge = require "judge"
local measure = require "measure"
local setup = require "setup"

local function profile_of(engine, arguments)
  measure.time(engine.prefix .. arguments)
  return setup.last_profile()
end

-- The truth is the sum of the unprofiled runs, which differ from it too.
local function overlap_row(title, base, engines, rounds)
  local truth, runs = {}, { {}, {}, {}, {} }
  for round = 1, rounds do
    local _, _, output = measure.time(base.prefix .. setup.script "mix")
    runs[4][round] = judge.phases_printed(output)
    for name, seconds in pairs(runs[4][round]) do
      truth[name] = (truth[name] or 0) + seconds
    end
    for index, engine in ipairs(engines) do
      runs[index][round] =
        judge.phases_in(profile_of(engine, setup.script "mix"), truth)
    end
  end
  local row = { title }
  for index, column in ipairs(runs) do
    local values = {}
    for round, times in ipairs(column) do
      values[round] = judge.overlap(truth, times)
    end
    row[index + 1] = values[1] and measure.spread(values, "%.3f") or ""
  end
  return row
end

local function straight_rows(rounds)
  local errors = { "straight.lua, worst line's error in points" }
  local orders = { "straight.lua, rounds in the right order" }
  for index, engine in ipairs(setup.engines) do
    local values, right = {}, 0
    for round = 1, rounds do
      local worst, ordered =
        judge.straight(profile_of(engine, setup.script("straight", 3)))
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
    overlap_row("overlap with the true shares of mix.lua", setup.plain,
      setup.engines, settings.rounds),
    overlap_row("the same, with those of the wired Lua, off", setup.off,
      { setup.dispatch }, settings.rounds),
    straight_rows(settings.rounds),
  })
  local rows = { { "workload", "dispatch", "sample", "hook" } }
  for _, workload in ipairs(setup.workloads) do
    if workload.name:find(settings.workloads) then
      rows[#rows + 1] = compare_times(workload, settings.rounds)
    end
  end
  measure.print_table("Reported CPU time against the unprofiled run's", rows)
end
