-- The throughput of lighttpd with mod_magnet under wrk, profiled through
-- `lineprof exec`, against the same server unprofiled.
local measure = require "measure"
local setup = require "setup"
local socket = require "socket"

local seconds = 3

local handlers = {
  {
    name = "one header",
    text = [[
lighty.r.resp_header["X-Path"] = lighty.r.req_attr["uri.path"]
return 204
]],
  },
  {
    name = "a page of 100 rows",
    text = [[
local path, rows = lighty.r.req_attr["uri.path"], {}
for index = 1, 100 do
  local class = index % 2 == 0 and "even" or "odd"
  rows[index] = ("<tr class=%s><td>%d<td>%s"):format(class, index, path:upper())
end
lighty.r.resp_body.set { "<table>", table.concat(rows, "\n"), "</table>" }
return 200
]],
  },
}

local configuration = [[
server.modules = ("mod_magnet")
server.bind = "127.0.0.1"
server.port = %d
server.pid-file = var.CWD + "/" + server.port + ".pid"
server.document-root = var.CWD
magnet.attract-raw-url-to = (var.CWD + "/handler.lua")
]]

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
-- time. lighttpd's own status is left out: it fails if a connection was open.
local script = [[
serve() {
  ${on_first}env -u LINEPROF "${@:2}" /usr/sbin/lighttpd -D -f "$1.conf" &
  for ((try = 0; try < 500; try++)); do
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null && break
    sleep 0.01
  done
  ${on_last}wrk -t 1 -c 16 -d ${seconds}s "http://127.0.0.1:$1/page" >"$1.out"
  sed 's/^/busy /' "/proc/$(<"$1.pid")"/task/*/schedstat >>"$1.out"
  kill $! && wait
}
serve ${plain} & serve ${profiled} ${command} exec -q -o profile -- & wait]]

-- Returns the requests for each second of the server's CPU time, and in all.
local function read_result(port)
  local output, busy = measure.read(port .. ".out"), 0
  os.remove(port .. ".out")
  os.remove(port .. ".conf")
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
  local hits = setup.last_profile().files[1].lines[1].hits
  assert(hits >= requests, "the profile lacks requests that wrk counted")
end

local function run_round()
  local plain, profiled = free_ports()
  write(plain .. ".conf", configuration:format(plain))
  write(profiled .. ".conf", configuration:format(profiled))
  os.remove "profile"
  measure.time((script:gsub("%${([%a_]+)}", {
    on_first = measure.on_first, on_last = measure.on_last, seconds = seconds,
    plain = plain, profiled = profiled, command = setup.command,
  })))
  local plain_rate = read_result(plain)
  local rate, requests = read_result(profiled)
  check_profile(requests)
  return plain_rate, rate / plain_rate
end

return function(settings)
  local rows = { { "handler", "unprofiled", "profiled ÷ unprofiled" } }
  for _, handler in ipairs(handlers) do
    write("handler.lua", handler.text)
    local plain, ratios = {}, {}
    for round = 1, settings.rounds do
      plain[round], ratios[round] = run_round()
    end
    rows[#rows + 1] =
      { handler.name, measure.spread(plain, "%.0f"), measure.spread(ratios) }
  end
  measure.print_table("lighttpd's requests per second of its processor", rows)
end
