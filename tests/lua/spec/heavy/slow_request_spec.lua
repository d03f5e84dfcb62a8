-- One slow request among interleaved ones, in a real scheduler.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

local path = build.source_directory .. "/examples/requests.lua"
local file <close> = assert(io.open(path))
local example = file:read "a":gsub("20000", "2000"):gsub("0%.4", "1")
local fault = "cqueues.sleep(1)"
local place = "app.lua:" .. hosts.line_with(example, fault)

engines.describe_all("a cqueues server", function(engine)
  local function answer_for(program)
    local setting = "span=handle,quiet"
    if engine.name == "sample" then
      setting = "quiet"
      program = program:gsub("do handle%(", "do local _ <close> = "
        .. "require('lineprof').span 'handle' handle(")
    end
    local workspace = Workspace.new { ["app.lua"] = program }
    workspace:succeed(engine:lua_with(setting, { "app.lua" }))
    local profile = Profile.load(workspace, "app.lua.lineprof")
    assert.equal(1000, profile.spans[1].count)
    return profile:listing("--format", "spans"):match "^[^\n]*"
  end

  it("names the line that a slow request waited on", function()
    assert.matches("^handle took .*, suspended, under " .. place .. "$",
      answer_for(example))
  end)

  it("names the line that kept every other request waiting", function()
    local blocking = example:gsub("cqueues.sleep%(1%)", "os.execute 'sleep 1'")
    assert.matches("was on " .. place .. ", in os.execute",
      answer_for(blocking))
  end)
end)
