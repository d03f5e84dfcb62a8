-- Random programs, counted by both engines and by a plain debug.sethook hook.
-- To search further: TEST_SEEDS=1000-1500 scripts/test -R generated
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local engines = require "support.engines"
local generate = require "support.generator"
local grammar = require "support.grammar"

local driver =
  build.source_directory .. "/tests/lua/support/generated_driver.lua"
local first_seed, last_seed =
  (os.getenv "TEST_SEEDS" or "1-120"):match "^(%d+)%-(%d+)$"

-- Lists each difference as a place that an editor can jump to.
local function add_differences(differences, place, expected, found)
  local lines = {}
  for line in pairs(expected) do lines[line] = true end
  for line in pairs(found) do lines[line] = true end
  for line in pairs(lines) do
    if (expected[line] or 0) ~= (found[line] or 0) then
      differences[#differences + 1] = ("%s:%d: %d, but the hook counted %d")
        :format(place, line, found[line] or 0, expected[line] or 0)
    end
  end
end

local function assert_no_differences(workspace, differences)
  table.sort(differences)
  assert(#differences == 0, ("%d differences in %s\n%s"):format(#differences,
    workspace.directory,
    table.concat(differences, "\n", 1, math.min(#differences, 20))))
end

describe("generated programs", function()
  local workspace, names, used = Workspace.new(), {}, {}
  local counted, checksums

  setup(function()
    for seed = tonumber(first_seed), tonumber(last_seed) do
      names[#names + 1] = ("seed%d.lua"):format(seed)
      workspace:write(names[#names], generate(seed, used))
    end
    checksums = workspace:succeed({
      build.stock_lua, driver, "hooked", table.unpack(names),
    }).output
    counted = dofile(workspace:path "counted.lua")
  end)

  it("use the whole grammar", function()
    for _, name in ipairs { "statement", "value", "condition", "failure" } do
      for _, templates in ipairs { grammar[name], grammar[name].leaves } do
        for _, template in ipairs(templates) do
          assert(used[template], "never generated: " .. template)
        end
      end
    end
  end)

  engines.describe("run", function(engine)
    local profile, output

    setup(function()
      output = workspace:succeed(engine:lua_with("out=" .. engine.name, {
        driver, "profiled", table.unpack(names),
      })).output
      profile = Profile.load(workspace, engine.name)
    end)

    it("compute what they do unprofiled", function()
      assert.equal(checksums, output)
    end)

    for _, figure in ipairs { "hits", "calls" } do
      it("have a plain hook's " .. figure, function()
        local differences = {}
        for _, name in ipairs(names) do
          assert.is_truthy(next(counted[name][figure]))
          add_differences(differences, name, counted[name][figure],
            profile[figure](profile, name))
        end
        assert_no_differences(workspace, differences)
      end)
    end
  end)
end)
