-- Each export goes to its real reader, which must print the figures that
-- `--format json` has.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local program = require "support.export_program"
local readers = require "support.export_readers"

local function record(files, engine, ...)
  local workspace = Workspace.new(files)
  local result = workspace:run { environment = {
    LUA_PATH = ";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua",
  }, build.command, "run", "-q", "-o", "saved", "--engine", engine, ... }
  assert.equal("", result.errors)
  return Profile.load(workspace, "saved")
end

local cases = {
  { name = "dispatch",
    profile = record(program, "dispatch", "--live", "app.lua") },
  { name = "hook", profile = record(program, "hook", "app.lua") },
  { name = "sample", profile = record(program, "sample", "app.lua") },
  { name = "luacheck", profile = record({}, "dispatch", "luacheck",
    "--no-config", "--no-cache", "/usr/share/lua/5.1/pl/Set.lua") },
}

-- Reduces a label to what all the formats' spellings of it have in common.
local function essence(label)
  return (label:gsub("%[calls=%d+%]$", ""):gsub("#%d+$", "")
    :gsub("[%w_.]+/", ""):gsub("\n", "n"):gsub("[^A-Za-z0-9]", ""))
end

local function name_of(row)
  return row.line and row.name:find(":" .. row.line .. "$") and "anonymous"
    or row.name
end

local function line_of(row)
  return (row.line or 0) > 0 and ":" .. row.line or ""
end

local function file_of(row)
  return row.path and row.path:match "[^/]*$"
end

local function full_label(row)
  return ("%s (%s%s)"):format(name_of(row), file_of(row) or "", line_of(row))
end

local function package_label(row)
  return ("%s::%s%s"):format(
    file_of(row) or row.kind, name_of(row), line_of(row))
end

-- Rows of nothing but zeros may be left out on either side.
local function tally_rows(tally, step, rows, fields, label_of)
  for key, row in pairs(rows) do
    local figures = {}
    for index, field in ipairs(fields) do
      figures[index] = ("%d"):format(row[field] or 0)
    end
    local listed = table.concat(figures, " ")
    if listed:find "[1-9]" then
      local entry = essence(label_of and label_of(row) or key) .. " " .. listed
      local count = (tally[entry] or 0) + step
      tally[entry] = count ~= 0 and count or nil
    end
  end
  return tally
end

-- A failure lists the rows that the reader lacks (1) or has too many (-1).
local function assert_same_rows(expected, rows, fields, label_of)
  local tally = tally_rows({}, 1, expected, fields, label_of)
  assert.same({}, tally_rows(tally, -1, rows, fields))
end

local function assert_rows(profile, rows, fields, label_of)
  assert.is_not_nil(next(rows))
  assert_same_rows(profile.functions, rows, fields, label_of or full_label)
end

-- A function that never ran must be listed too, so no count here is zero.
local function assert_covered_functions(profile, file, rows)
  local expected = {}
  for _, row in ipairs(profile.functions) do
    if row.file == file.id and row.line > 0 then
      local label = ("%s%s#%d"):format(name_of(row), line_of(row), row.id)
      expected[label] = { more = row.calls + 1 }
    end
  end
  for _, row in pairs(rows) do row.more = row.calls + 1 end
  assert_same_rows(expected, rows, { "more" })
end

local function assert_labels(rows, ...)
  for _, label in ipairs { ... } do
    assert(rows[label], "the reader does not show " .. label)
  end
end

local function program_ns(profile)
  return profile.elapsed_ns - profile.overhead_ns
end

local function assert_times(profile, read)
  assert.equal(program_ns(profile), read.total_ns)
  assert_rows(profile, read.rows, { "self_ns", "total_ns" })
end

local awkward_labels = {
  "spin (app.lua:2)", "spin (lib/café; (1),x.lua:1)",
  "main chunk (app.lua)#1", "main chunk (app.lua)#2",
  'main chunk ((1) odd;\\nname, <b> "q" ÿ 12)', 'named["a;b"] (app.lua:50)',
  'named["new\\nline"] (app.lua:52)', 'named["(1) <T>"] (app.lua:54)',
  [[named["'"$x\ÿ"] (app.lua:55)]], "anonymous (app.lua:44)",
}

for _, case in ipairs(cases) do
  local profile = case.profile
  local counts = profile.engine ~= "sample"
  local is_program = case.name ~= "luacheck"
  -- Only this engine gives time to every function that ran, however briefly.
  local is_complete = profile.engine == "hook"

  -- The program also has a chunk of that name.
  local function line_of_app(number)
    return profile:line(number, profile.workspace:path "app.lua")
  end

  describe("the profile of " .. case.name, function()
    it("opens in callgrind_annotate", function()
      local read = readers.callgrind(profile)
      assert.equal(program_ns(profile), read.rows["(host)"].total_ns)
      read.rows["(host)"] = nil
      assert_times(profile, read)
      if not counts then
        return assert.same({ "ns" }, read.events)
      end
      assert_rows(profile, read.rows, { "hits", "bytes", "allocations" })
      if not is_program then return end
      assert_labels(read.rows, table.unpack(awkward_labels))
      assert.equal(25, read.rows["fib (app.lua:7)"].calls)
      assert.equal(21, read.rows["tail (app.lua:20)"].calls)
      assert.equal(39, read.rows["spin (app.lua:2)"].calls)
      assert.equal(1, read.rows["producer (app.lua:24)"].calls)
      if is_complete then
        -- Its one call, and one that stands for the time after it moved.
        assert.equal(2, read.rows["moved (app.lua:61)"].calls)
      end
      for _, path in ipairs { "app.lua", "lib/caf\xe9; (1),x.lua" } do
        local shown = read.source(path)
        local in_json = profile.workspace:path(path):gsub("\xe9", "é")
        for _, line in ipairs(profile:file(in_json).lines) do
          assert.equal(line.self_ns, shown[line.line].self_ns)
          assert.equal(line.hits, shown[line.line].hits or 0)
        end
      end
      local shown = read.source "app.lua"
      for number = 35, 43 do
        assert.equal(line_of_app(number).total_ns,
          shown[number].self_ns + shown[number].callee_ns)
      end
    end)

    it("opens in pprof", function()
      local read = readers.pprof(profile)
      assert_times(profile, read)
      if not counts then
        return assert.equal("wall/nanoseconds", read.types)
      end
      assert_rows(profile, read.counts("hits", "hits"), { "hits" })
      local calls = read.counts("calls", "calls")
      assert_rows(profile, calls, { "calls" })
      if profile.bytes then
        assert_rows(profile, read.counts("alloc_space", "bytes", "B"),
          { "bytes" })
        assert_rows(profile, read.counts("alloc_objects", "allocations"),
          { "allocations" })
        assert.is_true(profile.live_bytes > 0)
        assert_rows(profile, read.counts("inuse_space", "live_bytes", "B"),
          { "live_bytes" })
        assert_rows(profile, read.counts("inuse_objects", "live_objects"),
          { "live_objects" })
      end
      if not is_program then return end
      assert_labels(calls, table.unpack(awkward_labels))
      assert.matches("25%s+25%s+8:  if n < 2", read.list "^fib")
      for label, number in pairs { ["spin (app.lua:2)"] = 4,
        ["main chunk (app.lua)#1"] = 36, ["elsewhere (app.lua:27)"] = 28 } do
        local line = line_of_app(number)
        assert.same({ self_ns = line.self_ns, total_ns = line.total_ns },
          read.lines[label .. " app.lua:" .. number]
            or { self_ns = 0, total_ns = 0 })
      end
    end)

    it("opens in flamegraph.pl", function()
      local read = readers.folded(profile)
      assert_times(profile, read)
      if is_complete then
        assert_labels(read.rows, 'named["a_b"] (app.lua:50)',
          "named.a_b (app.lua:51)", 'named["x,y 12"] (app.lua:53)')
      end
    end)

    it("opens in dprofpp", function()
      local read = readers.dprof(profile)
      assert.near(program_ns(profile) / 1e9, read.user_seconds, 1e-5)
      assert_rows(profile, read.rows, { "self_ns", "total_ns" }, package_label)
      if not counts then return end
      for label, row in pairs(read.rows) do
        row.calls = label:match "%[calls=(%d+)%]$" or row.calls
      end
      assert_rows(profile, read.rows, { "calls" }, package_label)
      if is_program then
        assert_labels(read.rows, "app.lua::fib:7", "app.lua::spin:2",
          "app.lua::tail:20", 'app.lua::named["x,y_12"]:53', "native::assert")
        local callers, stack = {}, {}
        for _, frame in ipairs(read.frames) do
          stack[frame.depth] = frame.label
          if frame.label == "app.lua::spin:2" then
            local caller = stack[frame.depth - 1]
            callers[caller] = (callers[caller] or 0) + frame.calls
          end
        end
        assert.equal(13, callers["app.lua::fib:7"])
        assert.equal(2, callers["app.lua::right:34"])
      end
    end)

    if counts then
      it("opens in genhtml", function()
        local read = readers.lcov(profile)
        local files, found, hit = 0, 0, 0
        for _, file in ipairs(profile.files) do
          if file.is_file then
            local hits, rows = read.file((file.path:gsub("é", "\xe9")))
            assert.same(Profile.hits_of(file), hits)
            assert_covered_functions(profile, file, rows)
            files = files + 1
            for _, count in pairs(hits) do
              found, hit = found + 1, hit + math.min(count, 1)
            end
          end
        end
        assert.same({ files, found, hit },
          { read.file_count, read.lines_found, read.lines_hit })
        if is_program then
          local hits, rows = read.file(profile.workspace:path "app.lua")
          assert.same({ 0, 0, 0 }, { hits[31], hits[32], hits[59] })
          assert.equal(0, rows["never:30"].calls)
          assert.equal(1, rows['named["x_y 12"]:53'].calls)
        end
      end)
    end
  end)
end

-- speedscope prints times to two decimals of a unit.
local function is_shown_as(time_ns, shown)
  local units = { ns = 1, ["µs"] = 1e3, ms = 1e6, s = 1e9 }
  local figure, unit = shown:match "^([%d.]+)(%S+)"
  return math.abs(time_ns / units[unit] - tonumber(figure)) < 0.00501
end

local function take_match(namesakes, shown)
  for index, row in ipairs(namesakes or {}) do
    if is_shown_as(row.total_ns, shown.total)
      and is_shown_as(row.self_ns, shown.self) then
      return table.remove(namesakes, index)
    end
  end
  error(("no function has %s and %s as %s"):format(
    shown.total, shown.self, shown.name))
end

-- One browser opens them all, because it is slow to start.
it("every profile opens in speedscope", function()
  local profiles = {}
  for index, case in ipairs(cases) do profiles[index] = case.profile end
  local tables = readers.speedscope(profiles)
  for index, profile in ipairs(profiles) do
    local expected, labels = {}, {}
    for _, row in ipairs(profile.functions) do
      if row.total_ns > 0 then
        local key = essence(full_label(row))
        expected[key] = expected[key] or {}
        table.insert(expected[key], row)
      end
    end
    for _, shown in ipairs(tables[index]) do
      labels[shown.name] = take_match(expected[essence(shown.name)], shown)
    end
    for key, missing in pairs(expected) do
      assert.equal(0, #missing, key .. " is not shown")
    end
    if profile.engine == "hook" then
      assert_labels(labels, table.unpack(awkward_labels))
    end
  end
end)
