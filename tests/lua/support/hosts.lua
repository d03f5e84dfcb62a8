-- Programs other than a plain script: applications, and servers on loopback.
local Server = require "support.server"
local build = require "support.build"

local hosts = {}

hosts.build_directory = build.command:match "^(.*)/bin/lineprof$"

-- The path of something that tests/applications/ builds.
function hosts.application(name)
  return hosts.build_directory .. "/tests/applications/" .. name
end

-- The versions of Lua that have a wired interpreter, such as "5.3".
function hosts.versions()
  local versions = {}
  for name in require("lfs").dir(hosts.build_directory .. "/bin") do
    versions[#versions + 1] = name:match "^lineprof%-lua(5%.%d)$"
  end
  table.sort(versions)
  return versions
end

-- Returns `command` with `words` in front, and with its other fields.
function hosts.prefixed(words, command)
  words.environment, words.input = command.environment, command.input
  words.expected_signal = command.expected_signal
  return table.move(command, 1, #command, #words + 1, words)
end

function hosts.exec(command)
  return hosts.prefixed({ build.command, "exec" }, command)
end

-- Starts any command as a Server, whose signals go to that very process.
function hosts.start(workspace, command)
  local server = setmetatable({
    workspace = workspace,
    command = hosts.prefixed({
      "sh", "-c", 'echo $$ >started && exec "$@"', "sh",
    }, command),
  }, Server)
  server.input, server.collect = workspace:start(server.command)
  server.process_id = server:await("the start", function()
    return workspace:has "started" and workspace:read("started"):match "(%d+)\n"
  end)
  return server
end

function hosts.free_port()
  local listener = assert(require("socket").bind("127.0.0.1", 0))
  local _, port = listener:getsockname()
  listener:close()
  return math.tointeger(tonumber(port))
end

-- Returns a connection, as soon as the server accepts one.
function hosts.connect(server, port)
  local connection = server:await("a connection", function()
    return require("socket").connect("127.0.0.1", port)
  end)
  connection:settimeout(30)
  connection:setoption("tcp-nodelay", true)
  return connection
end

-- Returns the number of the one line of `text` that holds `words`.
function hosts.line_with(text, words)
  local at = assert(text:find(words, 1, true), words)
  assert(not text:find(words, at + 1, true), "twice: " .. words)
  return select(2, text:sub(1, at):gsub("\n", "")) + 1
end

-- Returns the number of the line of a file that has the most time of its own.
function hosts.busiest_line(profile, name)
  local busiest = { self_ns = 0 }
  for _, line in ipairs(profile:file(name).lines) do
    if line.self_ns > busiest.self_ns then busiest = line end
  end
  return busiest.line
end

return hosts
