-- What each way of running costs, against plain Lua running beside it.
local measure = require "measure"
local setup = require "setup"

local instructions = {}

local function instructions_of(variant, workload)
  local command = variant.prefix .. workload.arguments
  instructions[command] = instructions[command]
    or measure.instructions(command, workload.status)
  return instructions[command]
end

local function ratios(column, workload, settings)
  if settings.instructions then
    return { instructions_of(column.variant, workload)
      / instructions_of(column.base, workload) }
  end
  return measure.rounds_beside(settings.rounds,
    column.variant.prefix .. workload.arguments,
    column.base.prefix .. workload.arguments, workload.status,
    function(seconds, base_seconds) return seconds / base_seconds end)
end

local function usual_pairs(settings)
  local list = {
    { setup.dispatch }, { setup.dispatch, setup.off },
    { setup.sample }, { setup.hook },
    { setup.hook, setup.empty_hook }, { setup.empty_hook },
    { setup.off }, { setup.dormant }, { setup.stopped },
  }
  for _, peer in ipairs(settings.peers) do
    list[#list + 1] = { setup.variant(peer.name, nil, peer.command) }
  end
  return list
end

local function choose_columns(settings, list)
  local columns = {}
  for _, pair in ipairs(list) do
    local variant, base = table.unpack(pair)
    local name = variant.name .. (base and " / " .. base.name or "")
    if name:find(settings.columns) then
      columns[#columns + 1] =
        { name = name, variant = variant, base = base or setup.plain }
    end
  end
  return columns
end

-- Another section may give its own list of variants, each with its base.
return function(settings, list)
  local columns = choose_columns(settings, list or usual_pairs(settings))
  local rows, medians = { { "workload" } }, {}
  for index, column in ipairs(columns) do
    rows[1][index + 1], medians[index] = column.name, {}
  end
  for _, workload in ipairs(setup.workloads) do
    if workload.name:find(settings.workloads) then
      io.stderr:write("measuring ", workload.name, "\n")
      local row = { workload.name }
      for index, column in ipairs(columns) do
        local values = ratios(column, workload, settings)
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
    .. " against plain lua" .. setup.version
    .. ", or against what follows a slash", rows)
end
