-- What each way of running costs, against plain Lua in the same round.
local measure = require "measure"
local setup = require "setup"

local function cost_of(variant, workload, settings)
  local command = variant.prefix .. workload.arguments
  if settings.instructions then
    return measure.instructions(command, workload.status)
  end
  return (measure.time(command, workload.status))
end

-- Each round starts one variant later, so that none always runs after another.
local function run_rounds(variants, workload, settings)
  local costs = {}
  for round = 1, settings.rounds do
    for step = 1, #variants do
      local variant = variants[(step + round) % #variants + 1]
      costs[variant] = costs[variant] or {}
      costs[variant][round] = cost_of(variant, workload, settings)
    end
  end
  return costs
end

local function ratios(costs, column)
  local values = {}
  for round, cost in ipairs(costs[column.variant]) do
    values[round] = cost / costs[column.base][round]
  end
  return values
end

local function choose_columns(settings)
  local columns = {}
  local function add(variant, base)
    local name = variant.name .. (base and " / " .. base.name or "")
    if name:find(settings.columns) then
      columns[#columns + 1] =
        { name = name, variant = variant, base = base or setup.plain }
    end
  end
  add(setup.dispatch)
  add(setup.sample)
  add(setup.hook)
  add(setup.hook, setup.empty_hook)
  add(setup.empty_hook)
  add(setup.memory, setup.dispatch)
  add(setup.off)
  add(setup.dormant)
  add(setup.stopped)
  for _, peer in ipairs(settings.peers) do
    add(setup.variant(peer.name, nil, peer.command))
  end
  return columns
end

local function variants_of(columns)
  local variants, seen = {}, {}
  for _, column in ipairs(columns) do
    for _, variant in ipairs { column.base, column.variant } do
      if not seen[variant] then variants[#variants + 1] = variant end
      seen[variant] = true
    end
  end
  return variants
end

return function(settings)
  local columns = choose_columns(settings)
  local rows, medians = { { "workload" } }, {}
  for index, column in ipairs(columns) do
    rows[1][index + 1], medians[index] = column.name, {}
  end
  for _, workload in ipairs(setup.workloads) do
    if workload.name:find(settings.workloads) then
      io.stderr:write("measuring ", workload.name, "\n")
      local costs = run_rounds(variants_of(columns), workload, settings)
      local row = { workload.name }
      for index, column in ipairs(columns) do
        local values = ratios(costs, column)
        row[index + 1] = settings.instructions and ("%.3f"):format(values[1])
          or measure.spread(values)
        table.insert(medians[index], measure.median(values))
      end
      rows[#rows + 1] = row
    end
  end
  assert(#rows > 1 and #columns > 0, "no workload or no column matches")
  local mean, worst = { "geometric mean" }, { "worst" }
  for index, values in ipairs(medians) do
    mean[index + 1] = ("%.3f"):format(measure.geometric_mean(values))
    worst[index + 1] = ("%.2f"):format(math.max(table.unpack(values)))
  end
  table.move({ mean, worst }, 1, 2, #rows + 1, rows)
  measure.print_table((settings.instructions and "Instructions" or "CPU time")
    .. " against plain lua5.4, or against what follows a slash", rows)
end
