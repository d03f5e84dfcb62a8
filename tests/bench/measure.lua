-- Runs commands, and sums repeated measurements up.
local measure = {}

function measure.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function measure.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

-- Starts a command whose output goes to files that end in `suffix`. Returns a
-- function that waits for it.
local function start(command, expected_status, suffix)
  local pipe = assert(io.popen("bash -c " .. measure.quote(
    ("export LC_ALL=C TIMEFORMAT='%%3U %%3S %%3R'; "
      .. "{ time { %s; } >output%s 2>errors%s; echo $?; } 2>&1")
    :format(command, suffix, suffix))))
  return function()
    local user, system, wall, status =
      pipe:read "a":match "(%S+) (%S+) (%S+)\n(%d+)"
    pipe:close()
    if tonumber(status) ~= (expected_status or 0) then
      error(("%s\nended with status %s\n%s"):format(command, status,
        measure.read("errors" .. suffix)), 0)
    end
    return user + system, tonumber(wall), measure.read("output" .. suffix)
  end
end

-- Returns CPU seconds (all threads, user and system), wall seconds and output.
function measure.time(command, expected_status)
  return start(command, expected_status, "")()
end

local processors =
  measure.read "/proc/self/status":match "Cpus_allowed_list:%s*(%S+)"

-- Prefixes that confine a command to the first or the last processor.
measure.on_first = ("taskset -c %s "):format(processors:match "^%d+")
measure.on_last = ("taskset -c %s "):format(processors:match "%d+$")

-- A shared machine's speed swings by a third within seconds, so `command` and
-- `base` take turns on one processor, and `base` is run `repeats` times to last
-- about as long. Returns the CPU seconds of one run of each, and their outputs.
local function beside(command, base, repeats, expected_status)
  local await_base = start(("for _ in {1..%d}; do %s; done")
    :format(repeats, measure.on_first .. base), expected_status, ".base")
  local seconds, _, output =
    measure.time(measure.on_first .. command, expected_status)
  local base_seconds, _, base_output = await_base()
  return seconds, base_seconds / repeats, output, base_output
end

-- Returns `figure` of what `beside` returned, for each round.
function measure.rounds_beside(rounds, command, base, expected_status, figure)
  local values, repeats = {}, 1
  for round = 1, rounds do
    local seconds, base_seconds, output, base_output =
      beside(command, base, repeats, expected_status)
    values[round] = figure(seconds, base_seconds, output, base_output)
    repeats = math.max(1, math.floor(seconds / base_seconds + 0.5))
  end
  return values
end

-- Returns the instructions that the command runs, which no noise can move.
function measure.instructions(command, expected_status)
  measure.time("valgrind --tool=callgrind --trace-children=yes "
    .. "--callgrind-out-file=/dev/null " .. command, expected_status)
  local total = 0
  for count in measure.read("errors"):gmatch "Collected : (%d+)" do
    total = total + tonumber(count)
  end
  return total
end

function measure.median(values)
  local sorted = table.move(values, 1, #values, 1, {})
  table.sort(sorted)
  return (sorted[(#sorted + 1) // 2] + sorted[#sorted // 2 + 1]) / 2
end

-- The median, and half the distance between the extremes.
function measure.spread(values, format)
  local range = math.max(table.unpack(values)) - math.min(table.unpack(values))
  format = format or "%.2f"
  return (format .. " ±" .. format):format(measure.median(values), range / 2)
end

function measure.geometric_mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + math.log(value)
  end
  return math.exp(sum / #values)
end

-- Prints rows as a Markdown table, which also reads well as text.
function measure.print_table(title, rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 3, utf8.len(cell))
    end
  end
  local function print_row(cell_of)
    local cells = {}
    for column, width in ipairs(widths) do
      local cell = cell_of(column, width)
      cells[column] = cell .. (" "):rep(width - utf8.len(cell))
    end
    print("| " .. table.concat(cells, " | ") .. " |")
  end
  print("\n" .. title .. "\n")
  for index, row in ipairs(rows) do
    print_row(function(column) return row[column] or "" end)
    if index == 1 then
      print_row(function(_, width) return ("-"):rep(width) end)
    end
  end
  io.stdout:flush()
end

return measure
