-- HAProxy, on Lua 5.3. Its own count hook makes a long request yield.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local hosts = require "support.hosts"

local requests = 40

local configuration = [[
global
  nbthread 2
  maxconn 100
  tune.lua.forced-yield 1000
  @DIRECTIVE@ @DIRECTORY@/service.lua
frontend site
  mode http
  timeout client 30s
  bind 127.0.0.1:@PORT@
  http-request use-service lua.sum
]]

local service = [[
core.register_service("sum", "http", function(applet)
  local sum = #applet.path
  for step = 1, 50000 do
    sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479
  end
  applet:set_status(200)
  applet:start_response()
  applet:send(tostring(sum))
end)
]]

local function fetch_all(server)
  local replies = {}
  for index = 1, requests do
    local connection = hosts.connect(server, server.port)
    assert(connection:send(
      ("GET /%s HTTP/1.0\r\n\r\n"):format(("x"):rep(index))))
    replies[index] = assert(connection:receive "*a")
    assert.matches("^HTTP/1.. 200.*\r\n%d+$", replies[index])
    connection:close()
  end
  return replies
end

local function start(directive, launcher)
  local workspace = Workspace.new { ["service.lua"] = service }
  local port = hosts.free_port()
  workspace:write("conf", (configuration:gsub("@(%u+)@",
    { DIRECTIVE = directive, DIRECTORY = workspace.directory, PORT = port })))
  local server = hosts.start(workspace, hosts.prefixed(launcher,
    { "/usr/sbin/haproxy", "-q", "-db", "-f", "conf" }))
  server.port = port
  return server
end

-- Returns the workspace, and all that a user could observe.
local function serve(directive, launcher, signal, number)
  local server <close> = start(directive, launcher)
  local replies = fetch_all(server)
  return server.workspace, { replies, server:end_by(signal, number) }
end

describe("HAProxy under exec", function()
  for _, case in ipairs {
    { "lua-load", "USR1" }, { "lua-load-per-thread", "USR1" },
    { "lua-load", "TERM", 15 }, { "lua-load-per-thread", "TERM", 15 },
  } do
    local directive, signal, number = table.unpack(case)

    it(("is exact with %s, ended by %s"):format(directive, signal), function()
      local _, plain = serve(directive, {}, signal, number)
      local workspace, profiled =
        serve(directive, hosts.exec { "-q", "-o", "out", "--" }, signal, number)
      assert.same(plain, profiled)
      workspace:succeed {
        build.command, "merge", "-oall", table.unpack(workspace:list "^out"),
      }
      local profile = Profile.load(workspace, "all")
      local hits = profile:nonzero_hits "service.lua"
      assert.equal("dispatch", profile.engine)
      assert.same({ requests, requests * 50001, requests * 50000 },
        { hits[2], hits[3], hits[4] })
      assert.same({ requests, requests, requests },
        { hits[6], hits[7], hits[8] })
      assert.equal(4, hosts.busiest_line(profile, "service.lua"))
    end)
  end
end)

describe("HAProxy under attach", function()
  for _, directive in ipairs { "lua-load", "lua-load-per-thread" } do
    attach.it("serves on and shows its hot line, with " .. directive, function()
      local server <close> = start(directive, {})
      local profile = attach.record_under_load(server,
        function() return fetch_all(server) end, attach.worked_in "service.lua")
      assert.matches("^Lua 5%.3", profile.runtime)
      assert.equal(4, hosts.busiest_line(profile, "service.lua"))
      assert.matches("% 65521", profile:line(4, "service.lua").text, 1, true)
      assert.equal(0, server:end_by("USR1").status)
    end)
  end
end)
