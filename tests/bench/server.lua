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
server.document-root = var.CWD
magnet.attract-raw-url-to = (var.CWD + "/handler.lua")
]]

local function write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

local function free_port()
  local listener = assert(socket.bind("127.0.0.1", 0))
  local _, port = listener:getsockname()
  listener:close()
  return math.tointeger(tonumber(port))
end

-- lighttpd's own status is left out: it fails if a connection was still open.
local script = [[
%s /usr/sbin/lighttpd -D -f lighttpd.conf &
for ((try = 0; try < 500; try++)); do
  (: <>/dev/tcp/127.0.0.1/%d) 2>/dev/null && break
  sleep 0.01
done
wrk --threads 1 --connections 16 --duration %ds http://127.0.0.1:%d/page
status=$?
kill $! && wait
(exit $status)]]

local function requests_per_second(launcher)
  local port = free_port()
  write("lighttpd.conf", configuration:format(port))
  local _, _, output = measure.time(script:format(
    "env -u LINEPROF " .. launcher, port, seconds, port))
  assert(not output:find "Non%-2xx" and not output:find "Socket errors", output)
  return tonumber(output:match "Requests/sec:%s*(%S+)"),
    tonumber(output:match "(%d+) requests in")
end

-- A server that recorded nothing would give a flattering figure.
local function profiled_requests_per_second()
  os.remove "profile"
  local rate, requests =
    requests_per_second(setup.command .. " exec -q -o profile --")
  local _, _, json =
    measure.time(setup.command .. " report --format json profile")
  local hits = require("dkjson").decode(json).files[1].lines[1].hits
  assert(hits >= requests, "the profile lacks requests that wrk counted")
  return rate
end

local function measure_handler(handler, rounds)
  write("handler.lua", handler.text)
  local plain, ratios = {}, {}
  for round = 1, rounds do
    -- They take turns to go first, so that a drift favours neither.
    local profiled = round % 2 == 0 and profiled_requests_per_second()
    plain[round] = requests_per_second ""
    ratios[round] = (profiled or profiled_requests_per_second()) / plain[round]
  end
  return { handler.name, measure.spread(plain, "%.0f"), measure.spread(ratios) }
end

return function(settings)
  local rows = { { "handler", "requests a second", "profiled ÷ unprofiled" } }
  for _, handler in ipairs(handlers) do
    rows[#rows + 1] = measure_handler(handler, settings.rounds)
  end
  measure.print_table("Throughput of lighttpd under wrk", rows)
end
