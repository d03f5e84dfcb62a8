-- lighttpd, in which only the plug-in mod_magnet links Lua, and each script has
-- a state of its own.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local hosts = require "support.hosts"

local requests = 150
local idle_seconds = 1

local configuration = [[
server.modules = ("mod_magnet")
server.bind = "127.0.0.1"
server.port = @PORT@
server.document-root = "@DIRECTORY@"
server.errorlog = "@DIRECTORY@/log"
server.pid-file = "@DIRECTORY@/pid"
magnet.attract-raw-url-to = ("@DIRECTORY@/stamp.lua", "@DIRECTORY@/page.lua")
]]

local files = {
  ["stamp.lua"] = 'lighty.r.resp_header["X-Stamp"] = "seen"\n',
  ["page.lua"] = [[
local sum = #lighty.r.req_attr["uri.path"]
for step = 1, 20000 do
  sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479
end
lighty.r.resp_body.set { tostring(sum) }
return 200
]],
}

local function fetch_all(server, port)
  local replies = {}
  for index = 1, requests do
    local connection = hosts.connect(server, port)
    assert(connection:send(
      ("GET /%s HTTP/1.0\r\n\r\n"):format(("x"):rep(index))))
    replies[index] = assert(connection:receive "*a"):gsub("Date: [^\n]*\n", "")
    connection:close()
  end
  return replies
end

local function start(command)
  local workspace = Workspace.new(files)
  local port = hosts.free_port()
  workspace:write("conf", (configuration:gsub("@(%u+)@",
    { DIRECTORY = workspace.directory, PORT = port })))
  return hosts.start(workspace, command), port
end

-- One state runs each script, and the first is stamp.lua's.
local function check_profiles(workspace, names)
  assert.equal(2, #names)
  local stamp = Profile.load(workspace, names[1])
  local page = Profile.load(workspace, names[2])
  assert.equal("dispatch", page.engine)
  assert.same({ requests }, stamp:nonzero_hits "stamp.lua")
  assert.same({
    requests, requests * 20001, requests * 20000, [5] = requests,
    [6] = requests,
  }, page:nonzero_hits "page.lua")
  assert.equal(3, hosts.busiest_line(page, "page.lua"))
  return stamp, page
end

describe("lighttpd under exec", function()
  local lighttpd = "/usr/sbin/lighttpd"
  local replies, status

  setup(function()
    local server <close>, port = start { lighttpd, "-D", "-f", "conf" }
    replies = fetch_all(server, port)
    status = server:end_by("TERM").status
    assert.matches("200 OK.*X%-Stamp: seen.*\r\n\r\n%d+$", replies[requests])
  end)

  it("answers as it does unprofiled, and idles on no line", function()
    local server <close>, port =
      start(hosts.exec { lighttpd, "-D", "-f", "conf" })
    assert.same(replies, fetch_all(server, port))
    require("socket").sleep(idle_seconds)
    local result = server:end_by "TERM"
    assert.equal(status, result.status)
    assert.matches("2 saved", result.errors)
    local stamp, page = check_profiles(server.workspace,
      server.workspace:list "^lighttpd%.lineprof")
    assert.is_true(stamp:line(1, "stamp.lua").total_ns < idle_seconds * 4e8)
    assert.is_true(page:line(6, "page.lua").total_ns < idle_seconds * 4e8)
  end)

  it("is profiled as a daemon", function()
    local server <close>, port = start(hosts.exec { lighttpd, "-f", "conf" })
    local workspace = server.workspace
    local result = server:wait()
    server.process_id = workspace:read("pid"):match "%d+"
    finally(function()
      if workspace:has "pid" then server:signal "KILL" end
    end)
    assert.equal(0, result.status)
    assert.matches("left processes running", result.errors)
    assert.same(replies, fetch_all(server, port))
    server:signal "TERM"
    local pattern = "^lighttpd%.lineprof%." .. server.process_id .. "[.2]*$"
    server:await("the end", function()
      return #workspace:list(pattern) == 2 and not workspace:has "pid"
    end)
    check_profiles(workspace, workspace:list(pattern))
  end)
end)
