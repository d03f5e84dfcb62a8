-- Runs commands, and sums repeated measurements up.
local measure = {}

function measure.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local function capture(script)
  local pipe <close> = assert(io.popen("bash -c " .. measure.quote(script)))
  return pipe:read "a"
end

function measure.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function check_status(command, status, expected)
  if tonumber(status) ~= (expected or 0) then
    error(("%s\nended with status %s\n%s"):format(command, status,
      measure.read "errors"), 0)
  end
end

-- Returns CPU seconds (all threads, user and system), wall seconds and output.
function measure.time(command, expected_status)
  local text = capture(("export LC_ALL=C TIMEFORMAT='%%3U %%3S %%3R'; "
    .. "{ time { %s; } >output 2>errors; echo $?; } 2>&1"):format(command))
  local user, system, wall, status = text:match "(%S+) (%S+) (%S+)\n(%d+)"
  check_status(command, status, expected_status)
  return user + system, tonumber(wall), measure.read "output"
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
