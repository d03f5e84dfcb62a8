-- Which code is one source, and which text is listed for it.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local counts = require "support.counts"
local engines = require "support.engines"
local lfs = require "lfs"
local text = require "support.text"
local versions = require "support.versions"

-- Returns each hit count of `line` among files, in rising order.
local function hits_at(line, files)
  local hits = {}
  for _, file in ipairs(files) do
    hits[#hits + 1] = Profile.hits_of(file)[line]
  end
  table.sort(hits)
  return hits
end

local function chunks_of(profile)
  local chunks = {}
  for _, file in ipairs(profile.files) do
    if not profile:is_named(file.path, "app.lua") then
      chunks[#chunks + 1] = file
    end
  end
  return chunks
end

-- Before 5.3, only luac strips.
local function stripped(code)
  local dump = ("io.write(string.dump(load(%q), true))"):format(code)
  return Workspace.new():succeed(versions.since "5.3"
    and { build.stock_lua, "-e", dump }
    or { build.luac, "-s", "-o", "-", "-", input = code }).output
end

engines.describe("a file", function(engine)
  it("under several spellings is one source", function()
    local workspace = Workspace.new {
      ["library/part.lua"] = [[
local function work()   -- calls: 6
  return 1              -- hits: 6
end
work()                  -- hits: 6
]],
      ["app.lua"] = [[
dofile "library/part.lua"
dofile "./library//part.lua"
dofile "library/../library/part.lua"
dofile(require("native").change_directory "." .. "/library/part.lua")
dofile "link/part.lua"
require "library.part"
]],
    }
    assert(lfs.link("library", workspace:path "link", true))
    workspace:succeed(engine:lua_with("quiet", { "app.lua" }))
    local profile = Profile.load(workspace, "app.lua.lineprof")
    assert.equal(2, #profile.files)
    assert.equal(6, profile:function_named("work").calls)
    counts.check(profile, "library/part.lua")
  end)

  it("that is edited or deleted afterwards is listed as it ran", function()
    local profile, _, workspace = engine:profile {
      ["edited.lua"] = "return 'before the edit'\n",
      ["deleted.lua"] = "return 'before the deletion'\n",
      ["app.lua"] = [[
dofile "edited.lua"
dofile "deleted.lua"
local file = io.open("edited.lua", "w") file:write "return 'new'" file:close()
os.remove "deleted.lua" -- the application's own text
]],
    }
    assert(os.remove(workspace:path "app.lua"))
    text.assert_contains(profile:listing "--all", "before the edit",
      "before the deletion", "the application's own text")
    assert.same({ 1 }, profile:hits "deleted.lua")
  end)

  it("that is edited and loaded again keeps both versions apart", function()
    local profile = engine:profile [[
local function run(word, times)
  local file = io.open("part.lua", "w")
  file:write("return '", word, " version'\n")
  file:close()
  for _ = 1, times do dofile "part.lua" end
end
run("older", 2)
run("newer", 3)
]]
    assert.same({ 2, 3 }, hits_at(1, profile:files_named "part.lua"))
    text.assert_contains(profile:listing "--all", "older version",
      "newer version")
  end)

  it("and the output stay put after a chdir", function()
    local profile, _, workspace = engine:profile {
      ["part.lua"] = "return function()\n  return 'outer' -- hits: 2\nend\n",
      ["inside/part.lua"] = "return 'inner' -- hits: 1\n",
      ["inside/app.lua"] = "-- an impostor\n",
      ["app.lua"] = [[
local outer = dofile "part.lua"
assert(require("native").change_directory "inside")
dofile "part.lua"
outer()                 -- hits: 1
outer()
]],
    }
    assert.same({}, workspace:list("lineprof", "inside"))
    counts.check(profile)
    counts.check(profile, "part.lua")
    counts.check(profile, "inside/part.lua")
    text.assert_lacks(profile:listing "--all", "an impostor")
  end)

  it("that is loaded before a chdir and run after it is found", function()
    local profile = engine:profile {
      ["part.lua"] = "return 'outer' -- hits: 1\n",
      ["inside/part.lua"] = "return 'an impostor'\n",
      ["app.lua"] = [[
local chunk = loadfile "part.lua"
assert(require("native").change_directory "inside")
chunk()
]],
    }
    counts.check(profile, "part.lua")
    text.assert_lacks(profile:listing "--all", "an impostor")
  end)

  it("with a long path keeps all of it", function()
    local name = ("long_directory_name/"):rep(8) .. "part.lua"
    local profile = engine:profile {
      [name] = "return 1 -- hits: 1\n",
      ["app.lua"] = ("dofile %q"):format(name),
    }
    counts.check(profile, name)
  end)
end)

engines.describe("a chunk", function(engine)
  it("from a string is listed with its text", function()
    local profile = engine:profile [[
local chunk = load("n = 0\nfor _ = 1, 3 do\nn = n + " .. 40 + 2 .. "\nend")
chunk()
chunk()
]]
    assert.same({ 6 }, hits_at(3, chunks_of(profile)))
    text.assert_contains(profile:listing "--all", "n = n + 42")
  end)

  it("with a label is listed with its text", function()
    local profile = engine:profile [[
load("local n = 0\nreturn n + " .. 40 + 2, "=settings")()
]]
    assert.same({ 1, 1 }, profile:hits "settings")
    text.assert_contains(profile:listing "--all", "settings", "return n + 42")
  end)

  it("is kept apart from another with the same label", function()
    local profile = engine:profile [[
local first, second = load("return 1", "=shared"), load("return 2", "=shared")
for _ = 1, 2 do first() end
for _ = 1, 3 do second() end
]]
    assert.same({ 2, 3 }, hits_at(1, profile:files_named "shared"))
  end)

  it("that is loaded many times is one source", function()
    local profile = engine:profile [[
for _ = 1, 40 do
  load("return 1")()
  collectgarbage()
end
]]
    assert.same({ 40 }, hits_at(1, chunks_of(profile)))
  end)

  -- The texts have one length, so that the allocator reuses their addresses.
  it("is not mixed up with a collected one at its address", function()
    local profile = engine:profile [[
for round = 1, 40 do
  local chunk = load(("return %02d"):format(round))
  for _ = 1, round do chunk() end
  chunk = nil
  collectgarbage()
  collectgarbage()
end
]]
    local chunks = chunks_of(profile)
    assert.equal(40, #chunks)
    for _, chunk in ipairs(chunks) do
      local round = tonumber(chunk.path:match "return (%d+)")
      assert.same({ round }, Profile.hits_of(chunk))
    end
  end)

  it("that is stripped has calls and no lines", function()
    local profile = engine:profile {
      first = stripped "local n = 0\nfor i = 1, 9 do n = n + i end\nreturn n",
      second = stripped "return select('#', ...)",
      ["app.lua"] = [[
local first, second = loadfile "first", loadfile "second"
for _ = 1, 17 do first() end    -- hits: 17, before 5.4: 18
for _ = 1, 19 do second() end   -- hits: 19, before 5.4: 20
]],
    }
    counts.check(profile)
    local calls = {}
    for _, row in ipairs(profile.functions) do
      if row.calls >= 17 and row.name ~= "select" then
        calls[#calls + 1] = row.calls
      end
    end
    table.sort(calls)
    assert.same({ 17, 19 }, calls)
    for _, chunk in ipairs(chunks_of(profile)) do
      assert.same({}, chunk.lines)
    end
  end)

  it("from bytecode with its lines belongs to the original file", function()
    local profile = engine:profile {
      ["part.lua"] = "local n = 1\nreturn n -- hits: 1\n",
      ["app.lua"] = [[
local file = io.open("part.luac", "wb")
file:write(string.dump(loadfile "part.lua"))
file:close()
dofile "part.luac"
]],
    }
    counts.check(profile, "part.lua")
  end)

  it("that luac made of two files belongs to both", function()
    local files = {
      ["one.lua"] = "for _ = 1, 3 do\n  x = 1 -- hits: 3\nend\n",
      ["two.lua"] = "local function f()\n  x = 2 -- hits: 2\nend\nf() f()\n",
      ["app.lua"] = "dofile 'all.luac'",
    }
    -- luac 5.4.4 frees a block twice, once it has written its file.
    files["all.luac"] = Workspace.new(files):succeed({
      "sh", "-c", 'ulimit -c 0; "$0" one.lua two.lua; cat luac.out', build.luac,
    }).output
    local profile = engine:profile(files)
    counts.check(profile, "one.lua")
    counts.check(profile, "two.lua")
  end)
end)
