-- The throughput of nginx with two workers under wrk, through a reload,
-- profiled by `lineprof exec`, against the same server unprofiled.
local measure = require "measure"
local setup = require "setup"
local socket = require "socket"

local handlers = {
  { name = "one line", text = "ngx.say(ngx.var.uri)" },
  {
    name = "a page of 100 rows",
    text = [[
local path, rows = ngx.var.uri, {}
for index = 1, 100 do
  local class = index % 2 == 0 and "even" or "odd"
  rows[index] = ("<tr class=%s><td>%d<td>%s"):format(class, index, path:upper())
end
ngx.say("<table>", table.concat(rows, "\n"), "</table>")]],
  },
}

local configuration = [[
load_module /usr/lib/nginx/modules/ndk_http_module.so;
load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
daemon off; worker_processes 2; pid %d.pid; user %s;
events {}
http {
  access_log off; keepalive_requests 1000000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%d reuseport;
    location / { content_by_lua_block {
%s
    } }
  }
}
]]

-- A server has one processor and wrk the other. PORT.out gets wrk's figures,
-- and PORT.time the server's CPU time from its start to its end.
local script = [[
serve() {
  { time ${on_first}env -u LINEPROF "${@:2}" /usr/sbin/nginx -e /dev/null \
    -p "$PWD/" -c "$1.conf"; } 2>"$1.time" &
  for ((try = 0; try < 500; try++)); do
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null && break
    sleep 0.01
  done
  (sleep ${half}; kill -HUP "$(<"$1.pid")") &
  ${on_last}wrk -t 1 -c 16 -d ${seconds}s "http://127.0.0.1:$1/page" >"$1.out"
  kill -QUIT "$(<"$1.pid")" && wait
}
(serve ${plain}) ${between} (serve ${profiled} ${command} exec -q -o profile --)
wait]]

-- In turn, the machine's swings are noise. At once they reach both alike, but
-- each server has half a processor, so a cost per second counts twice.
local ways = {
  ["in turn"] = { between = ";", seconds = 3, unit = "second" },
  ["at once"] = { between = "&", seconds = 6, unit = "second of CPU time" },
}

local function configure(handler)
  local listener = assert(socket.bind("127.0.0.1", 0))
  local port = math.tointeger(tonumber((select(2, listener:getsockname()))))
  local user = select(3, measure.time "id -un"):match "%S+"
  local file <close> = assert(io.open(port .. ".conf", "wb"))
  assert(file:write(configuration:format(port, user, port, handler.text)))
  return port, listener
end

local function read_rate(port, way)
  local output = measure.read(port .. ".out")
  local user, system = measure.read(port .. ".time"):match "(%S+) (%S+) %S+\n$"
  for _, suffix in ipairs { ".out", ".time", ".conf" } do
    os.remove(port .. suffix)
  end
  assert(not output:find "Non%-2xx", output)
  return assert(output:match "(%d+) requests in", output)
    / (way.unit == "second" and way.seconds or user + system)
end

local function run_round(handler, way)
  local plain, one = configure(handler)
  local profiled, other = configure(handler)
  one:close()
  other:close()
  measure.time("rm -f profile profile.*; " .. script:gsub("%${([%a_]+)}", {
    on_first = measure.on_first, on_last = measure.on_last,
    plain = plain, profiled = profiled, command = setup.command,
    between = way.between, seconds = way.seconds, half = way.seconds / 2,
  }))
  -- A server that recorded nothing would give a flattering figure.
  local _, _, listing = measure.time(setup.command .. " report profile*")
  assert(listing:find(profiled .. ".conf:%d"), listing)
  local plain_rate = read_rate(plain, way)
  return plain_rate, read_rate(profiled, way) / plain_rate
end

return function(settings, name)
  local way = ways[name]
  local rows = { { "handler", "unprofiled", "profiled ÷ unprofiled" } }
  for _, handler in ipairs(handlers) do
    local plain, ratios = {}, {}
    for round = 1, settings.rounds do
      plain[round], ratios[round] = run_round(handler, way)
    end
    rows[#rows + 1] =
      { handler.name, measure.spread(plain, "%.0f"), measure.spread(ratios) }
  end
  measure.print_table(
    ("nginx's requests per %s, run %s"):format(way.unit, name), rows)
end
