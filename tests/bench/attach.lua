-- `lineprof attach`: its cost, its accuracy, its start and its own memory.
local judge = require "judge"
local measure = require "measure"
local setup = require "setup"

local quote = measure.quote
local attach = setup.command .. " attach -o profile"

-- ---- Cost -------------------------------------------------------------------

-- At these scales, one run takes some 10 ms.
local paced_workloads = {
  { "dkjson", 0.05 }, { "straight", 0.01 }, { "recursion", 0.1 },
  { "coroutines", 0.025 },
}

local function slowdown(workload, placement)
  local _, _, output = measure.time(("%slua5.4 %s %s %s"):format(
    measure.on_first, quote(setup.source .. "/tests/bench/alternate.lua"),
    quote(placement .. attach), setup.script(table.unpack(workload))))
  local ratios = {}
  for ratio in output:gmatch "%S+" do ratios[#ratios + 1] = tonumber(ratio) end
  return measure.median(ratios)
end

local function print_cost(settings)
  local rows = { { "workload", "from another processor", "from the same" } }
  for _, workload in ipairs(paced_workloads) do
    if workload[1]:find(settings.workloads) then
      local apart, together = {}, {}
      for round = 1, settings.rounds do
        apart[round] = slowdown(workload, measure.on_last)
        together[round] = slowdown(workload, measure.on_first)
      end
      rows[#rows + 1] = { workload[1], measure.spread(apart, "%.3f"),
        measure.spread(together, "%.3f") }
    end
  end
  measure.print_table("Wall time while attached, against the same process's "
    .. "in between", rows)
end

-- ---- Accuracy ---------------------------------------------------------------

-- The interpreter is held back for as long as lineprof may take to start.
-- Returns the profile, and what the workload printed.
local function profile_of(version, arguments)
  local _, _, output = measure.time(
    ("sleep 0.2 | %s -e 'io.read()' %s & sleep 0.1; %s $!")
    :format(setup.interpreter(version), arguments, attach))
  return setup.last_profile(), output
end

-- Nothing is added to the program, so its own clock gives the truth. At these
-- scales a run takes some ten seconds.
local function accuracy_row(version, rounds)
  local overlaps, errors, samples = {}, {}, {}
  for round = 1, rounds do
    local mix, output = profile_of(version, setup.script("mix", 3))
    local straight = profile_of(version, setup.script("straight", 6))
    local truth = judge.phases_printed(output)
    overlaps[round] = judge.overlap(truth, judge.phases_in(mix, truth))
    errors[round] = judge.straight(straight)
    samples[2 * round - 1], samples[2 * round] = mix.samples, straight.samples
  end
  return { version, measure.spread(overlaps, "%.3f"),
    measure.spread(errors, "%.1f"), measure.spread(samples, "%.0f") }
end

local function print_accuracy(settings)
  local rows = {
    { "Lua", "overlap", "straight.lua, worst error in points", "samples" },
  }
  for _, version in ipairs(setup.versions) do
    rows[#rows + 1] = accuracy_row(version, settings.rounds)
  end
  measure.print_table("Accuracy of attach", rows)
end

-- ---- A large heap, and a long run -------------------------------------------

-- Calls `action` with the id of a process that runs `script` meanwhile.
local function beside(script, action)
  local target = assert(io.popen("echo $$; exec lua5.4 " .. script))
  local id = target:read "l"
  local has_worked, result = pcall(function()
    assert(target:read "l" == "ready")
    return action(id)
  end)
  os.execute("kill " .. id)
  target:close()
  assert(has_worked, result)
  return result
end

local function time_first_samples(rounds, id)
  local values = {}
  for round = 1, rounds do
    values[round] = select(2, measure.time(attach .. " -d 0.02 " .. id))
    assert(setup.last_profile().samples > 0)
  end
  return measure.spread(values)
end

local function print_start(settings)
  local rows = { { "the running code is", "seconds" } }
  for _, case in ipairs {
    { "in a file", "file" }, { "a string whose text is gone", "string" },
  } do
    rows[#rows + 1] = { case[1], beside(setup.script("heap", case[2]),
      function(id) return time_first_samples(settings.rounds, id) end) }
  end
  measure.print_table("From the command to a saved profile with samples, "
    .. "on a heap of 1 GB", rows)
end

local watch_memory = [[
%s --rate 10000 --every 1 %s &
for _ in {1..6}; do sleep 20; grep VmRSS /proc/$!/status; done
kill -INT $!; wait $!]]

local function print_memory()
  local heading, row = { "after" }, { "MB" }
  local output = beside(setup.script "churn", function(id)
    return select(3, measure.time(watch_memory:format(attach, id)))
  end)
  for kilobytes in output:gmatch "%d+" do
    heading[#heading + 1] = ("%d s"):format(20 * #row)
    row[#row + 1] = ("%.1f"):format(kilobytes / 1000)
  end
  measure.print_table(("lineprof's own memory, over %d samples")
    :format(setup.last_profile().samples), { heading, row })
end

-- ---- All --------------------------------------------------------------------

return function(settings)
  for _, part in ipairs {
    { "cost", print_cost }, { "accuracy", print_accuracy },
    { "start", print_start }, { "memory", print_memory },
  } do
    if part[1]:find(settings.columns) then part[2](settings) end
  end
end
