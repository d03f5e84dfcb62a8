-- What a thousand spans a second add to a recording, and what millions keep.
local measure = require "measure"
local setup = require "setup"

local frames = 2000

local function arguments(count, rounds, marked)
  return setup.script("frames", count) .. " " .. rounds .. " " .. (marked or "")
end

-- The number of rounds that makes a frame last a millisecond.
local function calibrate(engine)
  local _, _, output = measure.time(engine.prefix .. arguments(1, 2000000))
  return math.floor(2000 / output:match "^%S+")
end

local function with_option(engine)
  return (engine.prefix:gsub("LINEPROF=", "%0span=update,"))
end

local function cost(settings, command, base)
  return measure.spread(measure.rounds_beside(settings.rounds, command, base, 0,
    function(seconds, base_seconds) return seconds / base_seconds end), "%.3f")
end

local function peak_size(engine, count)
  local _, _, output =
    measure.time(engine.prefix .. arguments(count, 1, "marked"))
  return output:match "(%d+)%s*$"
end

return function(settings)
  local rows = {
    { "" }, { "CPU time with lineprof.span" }, { "CPU time with span=" },
    { "peak size, 2,000,000 spans against 200,000" },
  }
  for _, engine in ipairs(setup.engines) do
    if engine.name:find(settings.columns) then
      local rounds = calibrate(engine)
      local plain = arguments(frames, rounds)
      local base = engine.prefix .. plain
      table.insert(rows[1], engine.name)
      table.insert(rows[2], cost(settings,
        engine.prefix .. arguments(frames, rounds, "marked"), base))
      table.insert(rows[3], engine == setup.sample and ""
        or cost(settings, with_option(engine) .. plain, base))
      table.insert(rows[4], ("%.2f"):format(
        peak_size(engine, 2000000) / peak_size(engine, 200000)))
    end
  end
  measure.print_table("A thousand spans a second, against none", rows)
end
