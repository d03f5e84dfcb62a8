-- Runs the real reader of each export, and returns the figures that it prints.
-- A reader that complains fails the test, even if it ends with status 0.
local assert = require "luassert"
local build = require "support.build"
local json = require "dkjson"

local readers = {}

local function quietly(profile, command)
  command.environment = command.environment or {}
  command.environment.HOME = profile.workspace.directory
  -- A recent Go compiles pprof when it is first run, which takes minutes.
  command.environment.GOCACHE = os.getenv "TEST_BUILD_DIR" .. "/go-cache"
  local result = profile.workspace:succeed(command)
  assert.equal("", result.errors, "the standard error of " .. command[1])
  return result.output
end

local function export(profile, format)
  local name = "export." .. format
  quietly(profile,
    { build.command, "report", "-f", format, "-o", name, profile.saved_as })
  return name
end

local function number(text)
  return math.tointeger(tonumber((text:gsub(",", ""))))
end

local function lines(text)
  return text:gmatch "[^\n]+"
end

-- Returns the row of a table that is keyed by label.
local function row_of(rows, label)
  rows[label] = rows[label] or {}
  return rows[label]
end

local function unescape_markup(text)
  return (text:gsub("&(%a+);", { lt = "<", gt = ">", quot = '"', amp = "&" }))
end

local function callgrind_annotate(profile, ...)
  local output = quietly(profile, { "callgrind_annotate", "--threshold=100",
    "--show-percs=no", table.unpack { ... } })
  assert.is_nil(output:find "WARNING", output)
  return output
end

-- It prints "file:label", and no file in these tests has a colon.
local function without_file(name)
  return (name:gsub("^[^:]*:", ""))
end

local function read_callgrind_source(output, path)
  local section = output:match("%-%- Auto%-annotated source: "
    .. path:gsub("%p", "%%%0") .. "\n%-+\n[^\n]*\n\n(.-)\n%-%-%-%-%-%-")
  local rows = {}
  for line in lines(assert(section, "no annotation of " .. path)) do
    local costs = line:match "^[%d,. ]*"
    local rest = line:sub(#costs + 1)
    local time, hits = costs:match "(%S+)%s*(%S*)"
    if rest:find "^=> " then
      rows[#rows].callee_ns = rows[#rows].callee_ns + number(time)
    elseif not rest:find "^<counts for unidentified" then
      rows[#rows + 1] =
        { self_ns = number(time) or 0, hits = number(hits), callee_ns = 0 }
    end
  end
  return rows
end

function readers.callgrind(profile)
  local file = export(profile, "callgrind")
  local own = callgrind_annotate(profile, "--auto=no", file)
  local events = {}
  for event in own:match "Events shown:([^\n]*)":gmatch "%S+" do
    events[#events + 1] = event
  end
  local fields = { ns = "self_ns", Hits = "hits", Bytes = "bytes",
    Allocations = "allocations" }
  local rows = {}
  for line in lines(own:match "file:function\n%-+\n(.*)") do
    local costs, name =
      line:match("^(" .. ("%s*%S+"):rep(#events) .. ")%s+(.*)")
    local next_cost = costs:gmatch "%S+"
    for _, event in ipairs(events) do
      row_of(rows, without_file(name))[fields[event]] = number(next_cost())
    end
  end
  local inclusive = callgrind_annotate(profile, "--auto=no", "--show=ns",
    "--inclusive=yes", "--tree=caller", file)
  local calls = 0
  for line in lines(inclusive:match "file:function\n%-+\n(.*)") do
    local time, name = line:match "^%s*(%S+)%s+%*%s+(.*)"
    if name then
      local row = row_of(rows, without_file(name))
      row.total_ns, row.calls, calls = number(time), calls, 0
    else
      calls = calls + number(line:match ".*%(([%d,]+)x%)")
    end
  end
  local annotated = callgrind_annotate(profile, "--context=100000", file)
  return {
    rows = rows,
    events = events,
    total_ns = number(own:match "\n%s*([%d,]+)[^\n]* PROGRAM TOTALS"),
    source = function(path) return read_callgrind_source(annotated, path) end,
  }
end

local function pprof_top(profile, file, ...)
  local words = { "go", "tool", "pprof", "-top", "-nodefraction=0", ... }
  words[#words + 1] = file
  local output = quietly(profile, words)
  local rows = {}
  for line in lines(output:match "cum%%\n(.*)") do
    local flat, sum, label =
      line:match "^%s*(%d+)%a*%s+%S+%s+%S+%s+(%d+)%a*%s+%S+  (.*)"
    rows[label] = { self_ns = number(flat), total_ns = number(sum) }
  end
  return rows, number(output:match "of (%d+)%a* total")
end

function readers.pprof(profile)
  local file = export(profile, "pprof")
  local rows, total_ns = pprof_top(profile, file, "-unit=ns")
  return {
    rows = rows,
    total_ns = total_ns,
    lines = pprof_top(profile, file, "-unit=ns", "-lines"),
    types = quietly(profile, { "go", "tool", "pprof", "-raw", file })
      :match "Samples:\n([^\n]*)",
    list = function(pattern)
      return quietly(profile, { "go", "tool", "pprof", "-sample_index=hits",
        "-list=" .. pattern, file })
    end,
    -- Returns rows that have another type of sample, as `field`.
    counts = function(type, field, unit)
      local counts = pprof_top(profile, file, "-sample_index=" .. type,
        "-unit=" .. (unit or "count"))
      for label, row in pairs(counts) do
        counts[label] = { [field] = row.self_ns }
      end
      return counts
    end,
  }
end

-- `frames` lists a call tree, parents first, as `label`, `depth` and `time`.
local function add_up_tree(frames)
  local rows, stack = {}, {}
  for _, frame in ipairs(frames) do
    local row = row_of(rows, frame.label)
    local outermost = true
    for depth = 1, frame.depth - 1 do
      outermost = outermost and stack[depth] ~= row
    end
    stack[frame.depth] = row
    row.self_ns = (row.self_ns or 0) + frame.time
    row.total_ns = (row.total_ns or 0) + (outermost and frame.time or 0)
    local caller = stack[frame.depth - 1]
    if caller then caller.self_ns = caller.self_ns - frame.time end
  end
  return rows
end

function readers.folded(profile)
  -- With a pixel for each nanosecond, rounding cannot reorder the boxes.
  local width = profile.elapsed_ns - profile.overhead_ns + 20
  local drawing = quietly(profile, { "perl",
    "/usr/share/perl5/Devel/NYTProf/flamegraph.pl", "--countname=ns",
    "--minwidth=0", "--width=" .. width, export(profile, "folded") })
  local boxes = {}
  for label, time, x, y in drawing:gmatch('<title>([^\n]*) %(([%d,]+) ns, '
    .. '[%d.]+%%%)</title><rect x="(%S+)" y="(%S+)"') do
    boxes[#boxes + 1] = { label = unescape_markup(label), time = number(time),
      x = tonumber(x), y = tonumber(y) }
  end
  table.sort(boxes, function(left, right)
    return left.x < right.x or left.x == right.x and left.y > right.y
  end)
  local all = table.remove(boxes, 1)
  for _, box in ipairs(boxes) do
    box.depth = (all.y - box.y) // (all.y - boxes[1].y)
  end
  return { rows = add_up_tree(boxes), total_ns = all.time }
end

-- dprofpp wraps a long name over several lines, and heads every page.
local function read_dprof_table(output)
  local listed = {}
  for line in lines(output:gsub("\f?Total Elapsed.- Name\n", "")) do
    local self, total, calls, name =
      line:match "^%s*[%d.]+%s+([%d.]+)%s+([%d.]+)%s+(%d+)%s+%S+%s+%S+%s+(%S+)$"
    if name then
      listed[#listed + 1] = { label = name, calls = number(calls),
        self_seconds = tonumber(self), total_seconds = tonumber(total) }
    else
      listed[#listed].label = listed[#listed].label .. line:match "(%S+)$"
    end
  end
  return listed
end

-- The table has the counts, but only the tree has every digit of a time.
function readers.dprof(profile)
  local file = export(profile, "dprof")
  local frames = {}
  for line in lines(quietly(profile, { "dprofpp", "-S", file })) do
    local indent, label, calls, seconds, fraction =
      line:match "^( *)(%S+) x (%d+)%s+(%d+)%.(%d+)s"
    frames[#frames + 1] = { label = label, depth = #indent // 2 + 1,
      calls = number(calls), time = number(seconds .. fraction) }
  end
  local rows = add_up_tree(frames)
  local output = quietly(profile, { "dprofpp", "-u", "-O", "1000000", file })
  for _, listed in ipairs(read_dprof_table(output)) do
    local row = assert(rows[listed.label], listed.label)
    assert.near(row.self_ns / 1e9, listed.self_seconds, 0.00051)
    assert.near(row.total_ns / 1e9, listed.total_seconds, 0.00051)
    row.calls = listed.calls
  end
  return { rows = rows, frames = frames,
    user_seconds = tonumber(output:match "User Time = *(%S+)") }
end

function readers.lcov(profile)
  local workspace = profile.workspace
  local output = quietly(profile, { "genhtml", "--no-prefix", "--no-sort",
    "-o", "html", export(profile, "lcov") })
  local function read_file(path)
    local hits, calls = {}, {}
    for line, count in workspace:read("html" .. path .. ".gcov.html"):gmatch(
      'class="lineNum"> *(%d+) </span><span class="line%a*Cov"> *(%d+) :') do
      hits[number(line)] = number(count)
    end
    for label, count in workspace:read("html" .. path .. ".func.html")
      :gmatch '#%d+">([^\n]*)</a></td>%s*<td class="coverFn%a+">(%d+)<' do
      calls[unescape_markup(label)] = { calls = number(count) }
    end
    return hits, calls
  end
  local hit, found = output:match "lines%.*: %S+ %((%d+) of (%d+) line"
  return { file = read_file, lines_hit = number(hit),
    lines_found = number(found),
    file_count = number(output:match "Found (%d+) entries") }
end

-- Returns the rows of the Sandwich view, for each of several profiles.
function readers.speedscope(profiles)
  local command = { "node",
    build.source_directory .. "/tests/export/speedscope.js",
    os.getenv "TEST_NODE_MODULES" }
  for _, profile in ipairs(profiles) do
    table.insert(command, profile.workspace:path(export(profile, "speedscope")))
  end
  return assert(json.decode(quietly(profiles[1], command)))
end

return readers
