-- The Prosody chat server, which changes directory, runs in coroutines, copies
-- debug hooks to them, and takes SIGTERM for itself.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local attach = require "support.attach"
local build = require "support.build"
local engines = require "support.engines"
local hosts = require "support.hosts"

local client_count, rounds = 4, 40
local idle_seconds = 0.5
local event_loop = "/usr/lib/prosody/net/server_epoll.lua"

local configuration = [[
run_as_root = true
data_path = "@DIRECTORY@"
certificates = "@DIRECTORY@"
plugin_paths = { "@DIRECTORY@" }
log = { info = "@DIRECTORY@/log" }
network_backend = "epoll"
interfaces = { "127.0.0.1" }
c2s_ports = { @PORT@ }
c2s_require_encryption = false
modules_enabled = { "saslauth", "checksum" }
modules_disabled = { "s2s", "offline" }
VirtualHost "localhost"
authentication = "anonymous"
]]

-- A plug-in whose line 4 is slow on purpose.
local plugin = [[
module:hook("iq/host/test:checksum:query", function(event)
  local sum = tonumber(event.stanza.attr.id)
  for step = 1, 20000 do
    sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479
  end
  event.origin.send(require "util.stanza".reply(event.stanza):text("=" .. sum))
  return true
end)
]]

-- One that forgets no request: its line 4 is a leak.
local leaking_plugin = [[
local st, seen = require "util.stanza", {}
module:hook("iq/host/test:checksum:query", function(event)
  local id = event.stanza.attr.id
  seen[#seen + 1] = { from = event.stanza.attr.from, id = id, at = os.time() }
  event.origin.send(st.reply(event.stanza):text("=" .. id))
  return true
end)
]]

local function read_through(connection, ending)
  local text = ""
  while text:sub(-#ending) ~= ending do
    text = text .. assert(connection:receive(1))
  end
  return text
end

local function ask(connection, request, ending)
  assert(connection:send(request))
  return read_through(connection, ending)
end

local function log_in(connection)
  local header = "<stream:stream to='localhost' version='1.0' "
    .. "xmlns='jabber:client' xmlns:stream='http://etherx.jabber.org/streams'>"
  ask(connection, header, "</stream:features>")
  ask(connection, "<auth xmlns='urn:ietf:params:xml:ns:xmpp-sasl' "
    .. "mechanism='ANONYMOUS'/>", "<success")
  read_through(connection, ">")
  ask(connection, header, "</stream:features>")
  ask(connection, "<iq type='set' id='bind'><bind "
    .. "xmlns='urn:ietf:params:xml:ns:xmpp-bind'/></iq>", "</iq>")
  return connection
end

local function converse(clients)
  local answers = {}
  for round = 1, rounds do
    for _, client in ipairs(clients) do
      assert(client:send(("<iq type='get' to='localhost' id='%d'>"
        .. "<query xmlns='test:checksum'/></iq>"):format(round)))
    end
    for _, client in ipairs(clients) do
      table.insert(answers, (read_through(client, "</iq>"):match ">=(%d+)<"))
    end
  end
  return answers
end

-- Returns all that an outsider sees of one life of the server. `meanwhile` is
-- given the server and its clients.
local function serve(command_for, meanwhile, module)
  local workspace = Workspace.new { ["mod_checksum.lua"] = module or plugin }
  local port = hosts.free_port()
  workspace:write("prosody.cfg.lua", (configuration:gsub("@(%u+)@",
    { DIRECTORY = workspace.directory, PORT = port })))
  local server <close> = hosts.start(workspace, command_for {
    "/usr/bin/prosody", "-F", "--config", workspace:path "prosody.cfg.lua",
  })
  local clients = {}
  for index = 1, client_count do
    clients[index] = log_in(hosts.connect(server, port))
  end
  local answers = converse(clients)
  if meanwhile then meanwhile(server, clients) end
  require("socket").sleep(idle_seconds)
  server:signal "TERM"
  for _, client in ipairs(clients) do
    assert.matches("system%-shutdown", read_through(client, "</stream:stream>"))
    client:close()
  end
  local result = server:wait()
  return workspace, {
    answers = answers, status = result.status, errors = result.errors,
    shut_down = workspace:read("log"):find "Shutting down" ~= nil,
    logged_error = workspace:read("log"):match "\terror\t[^\n]*",
  }
end

local function plainly(words)
  return hosts.prefixed({ build.stock_lua }, words)
end

local unprofiled

setup(function()
  unprofiled = select(2, serve(plainly))
  assert.equal(client_count * rounds, #unprofiled.answers)
  assert.same({ 0, true }, { unprofiled.status, unprofiled.shut_down })
end)

engines.describe_all("Prosody", function(engine)
  it("serves clients, ends on SIGTERM and shows its hot line", function()
    local workspace, seen =
      serve(function(words) return engine:lua_with("quiet", words) end)
    assert.same(unprofiled, seen)
    local profile = Profile.load(workspace, "prosody.lineprof")
    assert.equal(engine.name, profile.engine)
    assert.equal(4, hosts.busiest_line(profile, "mod_checksum.lua"))
    if engine.name ~= "sample" then
      assert.equal(client_count * rounds * 20000,
        profile:line(4, "mod_checksum.lua").hits)
    end
    local wait = hosts.line_with(workspace:read(event_loop), "poll:wait(t)")
    assert.is_true(profile:line(wait, event_loop).total_ns > idle_seconds * 6e8)
    -- SIGTERM ends one wait, and Prosody's handler then sets a hook of its own.
    for _, line in ipairs(profile:file(event_loop).lines) do
      assert.is_true(line.self_ns < idle_seconds * 6e8,
        ("line %d has the time of a wait"):format(line.line))
    end
  end)
end)

describe("Prosody with --live", function()
  it("shows a leak first, in one snapshot and between two", function()
    local workspace = serve(function(words)
      return hosts.prefixed(
        { build.command, "run", "--quiet", "--live", "--every", "0.2" }, words)
    end, function(server, clients)
      server:await_file "prosody.lineprof"
      local here = server.workspace
      for _ = 1, 10 do converse(clients) end
      here:write("early.lineprof", here:read "prosody.lineprof")
      for _ = 1, 30 do converse(clients) end
    end, leaking_plugin)
    local profile = Profile.load(workspace, "prosody.lineprof")
    local leak = profile:line(4, "mod_checksum.lua")
    assert.is_true(profile.bytes > 20 * leak.bytes)
    assert.matches("^mod_checksum.lua:4 keeps ",
      profile:listing("--format", "memory"))
    assert.matches("^Live bytes grew most, [^\n]* at mod_checksum.lua:4: ",
      workspace:run {
        build.command, "diff", "early.lineprof", "prosody.lineprof",
      }.output)
  end)
end)

describe("Prosody under attach", function()
  attach.it("serves on and shows its hot line", function()
    local profile
    local workspace, seen = serve(plainly, function(server, clients)
      profile = attach.record_under_load(server,
        function() return converse(clients) end,
        attach.worked_in "mod_checksum.lua")
    end)
    assert.same(unprofiled, seen)
    assert.equal(4, hosts.busiest_line(profile, "mod_checksum.lua"))
    local wait = hosts.line_with(workspace:read(event_loop), "poll:wait(t)")
    local line = profile:line(wait, event_loop)
    assert.is_true(line.total_ns > 2 * line.self_ns)
  end)
end)
