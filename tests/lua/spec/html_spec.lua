-- What the HTML report holds. tests/html/ opens it in a browser.
local build = require "support.build"
local engines = require "support.engines"
local json = require "dkjson"

describe("the HTML report", function()
  it("holds the source as JSON that cannot end its element", function()
    local line = [[return "</script><!--\\" -- ]]
    local _, _, workspace = engines.hook:profile(line .. "\1\xe9\n")
    local page = workspace:succeed {
      build.command, "report", "--format", "html", "app.lua.lineprof",
    }.output
    local data = page:match 'type="application/json">([^<]*)</script>'
    assert.same({ line .. "\1\u{e9}" }, json.decode(data).sources[1][5])
    assert.truthy(page:find "</html>\n$")
  end)
end)
