-- What starting and saving add to a script that does next to nothing.
local measure = require "measure"
local setup = require "setup"

local runs = 40

local function milliseconds(variant)
  local _, wall = measure.time(("for _ in {1..%d}; do %s%s; done")
    :format(runs, variant.prefix, setup.script("loops", 0)))
  return 1000 * wall / runs
end

return function(settings)
  local names, cells = { "" }, { "milliseconds added" }
  for _, engine in ipairs(setup.engines) do
    local added = {}
    for round = 1, settings.rounds do
      added[round] = milliseconds(engine) - milliseconds(setup.plain)
    end
    names[#names + 1] = engine.name
    cells[#cells + 1] = measure.spread(added, "%.1f")
  end
  measure.print_table("Starting and saving", { names, cells })
end
