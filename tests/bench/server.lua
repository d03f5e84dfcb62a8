-- The throughput of servers under wrk, profiled through `lineprof exec`,
-- against the same server unprofiled.
local measure = require "measure"
local setup = require "setup"
local socket = require "socket"

local seconds = 3

-- A handler is `before`, then code that sets `body` from `path`, then `after`.
local bodies = {
  { name = "one line", code = "local body = path\n" },
  {
    name = "a page of 100 rows",
    code = [[
local rows = {}
for index = 1, 100 do
  local class = index % 2 == 0 and "even" or "odd"
  rows[index] = ("<tr class=%s><td>%d<td>%s"):format(class, index, path:upper())
end
local body = "<table>" .. table.concat(rows, "\n") .. "</table>"
]],
  },
}

local function haproxy(directive)
  return {
    name = "HAProxy, " .. directive,
    command = "/usr/sbin/haproxy -db -f",
    configuration = "global\n  nbthread 2\n  maxconn 100\n  " .. directive
      .. [[ handler.lua
frontend site
  mode http
  timeout client 30s
  bind 127.0.0.1:%d
  http-request use-service lua.page
]],
    before = [[
core.register_service("page", "http", function(applet) local path = applet.path
]],
    after = [[
applet:set_status(200)
applet:add_header("content-length", #body)
applet:start_response()
applet:send(body)
end)
]],
  }
end

local servers = {
  {
    name = "lighttpd",
    command = "/usr/sbin/lighttpd -D -f",
    configuration = [[
server.modules = ("mod_magnet")
server.bind = "127.0.0.1"
server.port = %d
server.document-root = var.CWD
magnet.attract-raw-url-to = (var.CWD + "/handler.lua")
]],
    before = 'local path = lighty.r.req_attr["uri.path"]\n',
    after = "lighty.r.resp_body.set { body }\nreturn 200\n",
  },
  haproxy "lua-load", haproxy "lua-load-per-thread",
}

local function write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

local function free_ports()
  local listeners, ports = {}, {}
  for index = 1, 2 do
    listeners[index] = assert(socket.bind("127.0.0.1", 0))
    local _, port = listeners[index]:getsockname()
    ports[index] = math.tointeger(tonumber(port))
  end
  for _, listener in ipairs(listeners) do listener:close() end
  return table.unpack(ports)
end

-- Both servers take turns on one processor, so that the machine's swings reach
-- them alike. PORT.out gets wrk's figures, and each thread's nanoseconds of CPU
-- time. A server's own status is left out: it fails if a connection was open.
local script = [[
serve() {
  ${on_first}env -u LINEPROF "${@:2}" \
    sh -c 'echo $$ >"$0.pid"; exec ${server} "$0.conf"' "$1" &
  for ((try = 0; try < 500; try++)); do
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null && break
    sleep 0.01
  done
  ${on_last}wrk -t 1 -c 16 -d ${seconds}s "http://127.0.0.1:$1/page" >"$1.out"
  sed 's/^/busy /' "/proc/$(<"$1.pid")"/task/*/schedstat >>"$1.out"
  kill $! && wait
}
serve ${plain} & serve ${profiled} ${command} exec -q -o state -- & wait]]

-- Returns the requests for each second of the server's CPU time, and in all.
local function read_result(port)
  local output, busy = measure.read(port .. ".out"), 0
  os.remove(port .. ".out")
  os.remove(port .. ".conf")
  os.remove(port .. ".pid")
  assert(not output:find "Non%-2xx" and not output:find "Socket errors", output)
  for time in output:gmatch "busy (%d+)" do
    busy = busy + tonumber(time) / 1e9
  end
  local requests = tonumber(output:match "(%d+) requests in")
  assert(requests and busy > 0, output)
  return requests / busy, requests
end

-- A server that recorded nothing would give a flattering figure.
local function check_profile(requests)
  measure.time(setup.command .. " merge -o profile state* && rm state*")
  local hits = setup.last_profile().files[1].lines[2].hits
  assert(hits >= requests, "the profile lacks requests that wrk counted")
end

local function run_round(server)
  local plain, profiled = free_ports()
  write(plain .. ".conf", server.configuration:format(plain))
  write(profiled .. ".conf", server.configuration:format(profiled))
  measure.time((script:gsub("%${([%a_]+)}", {
    on_first = measure.on_first, on_last = measure.on_last, seconds = seconds,
    plain = plain, profiled = profiled, command = setup.command,
    server = server.command,
  })))
  local plain_rate = read_result(plain)
  local rate, requests = read_result(profiled)
  check_profile(requests)
  return plain_rate, rate / plain_rate
end

local function measure_row(server, body, rounds)
  write("handler.lua", server.before .. body.code .. server.after)
  local plain, ratios = {}, {}
  for round = 1, rounds do
    plain[round], ratios[round] = run_round(server)
  end
  return {
    server.name, body.name, measure.spread(plain, "%.0f"),
    measure.spread(ratios),
  }
end

return function(settings)
  local rows = {
    { "server", "handler", "unprofiled", "profiled ÷ unprofiled" },
  }
  for _, server in ipairs(servers) do
    for _, body in ipairs(bodies) do
      if server.name:find(settings.columns) then
        rows[#rows + 1] = measure_row(server, body, settings.rounds)
      end
    end
  end
  measure.print_table("Requests per second of the server's processor", rows)
end
