-- Servers whose coroutines are run by a scheduler in C.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local engines = require "support.engines"
local hosts = require "support.hosts"

local client_count, rounds = 3, 50
local idle_seconds = 1

local shared = [[
local function answer(line)
  local sum = #line
  for step = 1, 20000 do
    sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479 -- hot
  end
  return sum >= 0 and line
end
local port, remaining = tonumber(arg[1]), tonumber(arg[2])
]]

local servers = {}

servers.cqueues = shared .. [[
local queue = require("cqueues").new()
local listener = require("cqueues.socket").listen("127.0.0.1", port)
queue:wrap(function()
  for _ = 1, remaining do
    local client = listener:accept { nodelay = true }
    queue:wrap(function()
      while true do
        local line = client:read "*L" -- suspended
        if not line then break end
        client:write(answer(line))
        client:flush()
      end
      client:close()
    end)
  end
end)
assert(queue:loop()) -- scheduler
print "done"
]]

servers.luv = shared .. [[
local uv = require "luv"
local listener = uv.new_tcp()
assert(listener:bind("127.0.0.1", port))
listener:listen(16, function()
  local client = uv.new_tcp()
  listener:accept(client)
  client:nodelay(true)
  remaining = remaining - 1
  if remaining == 0 then listener:close() end
  local session = coroutine.wrap(function()
    while true do
      local line = coroutine.yield() -- suspended
      if not line then break end
      client:write(answer(line))
    end
    client:close()
  end)
  session()
  client:read_start(function(_, data) session(data) end)
end)
uv.run() -- scheduler
print "done"
]]

-- Every session is suspended while the server idles.
local function converse(server, port)
  local clients = {}
  for index = 1, client_count do
    clients[index] = hosts.connect(server, port)
  end
  for round = 1, rounds do
    for index, client in ipairs(clients) do
      local line = ("round %d of client %d"):format(round, index)
      assert(client:send(line .. "\n"))
      assert.equal(line, client:receive "*l")
    end
  end
  require("socket").sleep(idle_seconds)
  for _, client in ipairs(clients) do
    client:close()
  end
end

for name, text in pairs(servers) do
  engines.describe_all("a " .. name .. " server", function(engine)
    it("echoes, and idles on the scheduler's line", function()
      local workspace = Workspace.new { ["app.lua"] = text }
      local port = hosts.free_port()
      local server <close> = hosts.start(workspace, engine:lua_with("quiet",
        { "app.lua", tostring(port), tostring(client_count) }))
      converse(server, port)
      assert.same({ status = 0, output = "done\n", errors = "" }, server:wait())

      local profile = Profile.load(workspace, "app.lua.lineprof")
      local hot = hosts.line_with(text, "-- hot")
      local suspended = hosts.line_with(text, "-- suspended")
      local scheduler = hosts.line_with(text, "-- scheduler")
      assert.equal(engine.name, profile.engine)
      assert.equal(hot, hosts.busiest_line(profile, "app.lua"))
      local waited = profile:seconds(scheduler) - profile:seconds(hot)
      assert.is_true(waited > 0.6 * idle_seconds, waited)
      assert.is_true(profile:seconds(suspended) < 0.4 * idle_seconds)
      if engine.name ~= "sample" then
        assert.equal(client_count * rounds * 20000, profile:line(hot).hits)
        assert.equal(client_count * (rounds + 1), profile:line(suspended).hits)
      end
    end)
  end)
end
