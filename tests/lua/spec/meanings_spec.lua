-- Rows that the program did not name are explained in the views that show them.
local Workspace = require "support.workspace"
local build = require "support.build"
local text = require "support.text"

it("a view explains the rows that are not the program's", function()
  local workspace = Workspace.new {
    ["app.lua"] = 'local _ = ("x"):rep(100000) collectgarbage()\n',
  }
  workspace:succeed { build.command, "run", "-q", "--engine", "dispatch",
    "app.lua" }
  for _, format in ipairs { "functions", "tree" } do
    local output = workspace:succeed { build.command, "report", "--all",
      "--format", format, "app.lua.lineprof" }.output
    text.assert_contains(output, "\n(after the last sample) = time that no")
    if format == "functions" then
      text.assert_contains(output, "\n_UBOX*:__gc = the runtime frees")
    end
  end
end)
