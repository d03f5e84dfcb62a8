-- What the option `live` costs in time and in memory, and how right it is.
local measure = require "measure"
local setup = require "setup"
local speed = require "speed"

local function wired(version)
  return measure.quote(setup.build .. "/bin/lineprof-lua" .. version)
end

local live = setup.variant("live", "engine=dispatch,live", wired(setup.version))

local function measure_cost(settings)
  local hook_live = setup.variant("live", "engine=hook,live",
    setup.interpreter(setup.version) .. " -l lineprof")
  speed(settings, {
    { setup.memory, setup.dispatch }, { live, setup.dispatch },
    { hook_live, setup.hook },
  })
end

local function peak_and_heap(variant, megabytes)
  local _, _, output =
    measure.time(variant.prefix .. setup.script("small_objects", megabytes))
  local peak, heap = output:match "(%d+)\t(%d+)"
  return tonumber(peak), tonumber(heap)
end

-- The table grows by half at a time, so these sizes find it at every load.
local function measure_space()
  local rows = { { "heap, MiB" }, { "added to the peak, % of the heap" } }
  for _, megabytes in ipairs { 60, 65, 70, 75, 80, 85, 90 } do
    local peak, heap = peak_and_heap(live, megabytes)
    local added = peak - peak_and_heap(setup.dispatch, megabytes)
    table.insert(rows[1], ("%.0f"):format(heap / 1024))
    table.insert(rows[2], ("%.1f"):format(100 * added / heap))
  end
  measure.print_table("Resident memory that live adds to dispatch", rows)
end

local function add_errors(errors, variant)
  local _, _, output = measure.time(variant.prefix .. setup.script "holders")
  local reported = {}
  for _, file in ipairs(setup.last_profile().files) do
    for _, line in ipairs(file.path:find "holders" and file.lines or {}) do
      reported[line.line] = line.live_bytes
    end
  end
  for line, bytes in output:gmatch "(%d+)\t(%d+)" do
    errors[#errors + 1] = math.abs(reported[tonumber(line)] / bytes - 1)
  end
end

local function describe_errors(variant, rounds)
  local errors = {}
  for _ = 1, rounds do add_errors(errors, variant) end
  return ("%.1f, %.1f of %d"):format(100 * measure.median(errors),
    100 * math.max(table.unpack(errors)), #errors)
end

local function measure_accuracy(settings)
  local rows = { { "Lua", "dispatch", "hook" } }
  for _, version in ipairs(setup.versions) do
    local stock = ("env LUA_CPATH=%s %s -l lineprof"):format(
      measure.quote(("%s/lib/lua/%s/?.so"):format(setup.build, version)),
      setup.interpreter(version))
    rows[#rows + 1] = { version,
      describe_errors(setup.variant("", "live", wired(version)),
        settings.rounds),
      describe_errors(setup.variant("", "engine=hook,live", stock),
        settings.rounds) }
  end
  measure.print_table("Error in the live bytes of lines that hold a megabyte, "
    .. "in percent: the median and the worst", rows)
end

return function(settings)
  local columns = settings.columns
  if columns ~= "space" and columns ~= "accuracy" then
    measure_cost(settings)
  end
  if columns == "" or columns == "space" then measure_space() end
  if columns == "" or columns == "accuracy" then measure_accuracy(settings) end
end
