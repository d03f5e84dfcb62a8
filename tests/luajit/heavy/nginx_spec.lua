-- nginx with two workers, under wrk, through a reload.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local hosts = require "support.hosts"

local configuration = [[
load_module /usr/lib/nginx/modules/ndk_http_module.so;
load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
daemon off; worker_processes 2; pid pid; @USER@
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:@PORT@ reuseport;
    location / {
      content_by_lua_block {
        local sum, parts = 0, { "}" } -- }
        for step = 1, 20000 do
          sum = sum + math.sin(step)
        end
        ngx.sleep(0.001)
        ngx.say(math.floor(sum * 1000), parts[1])
      }
    }
    include sites/*.conf;
  }
}
]]

local included = [[
location /other { content_by_lua_block { ngx.say "other" } }
]]

local function fetch(server, port, path)
  local connection = hosts.connect(server, port)
  assert(connection:send(("GET %s HTTP/1.0\r\n\r\n"):format(path)))
  local body = assert(connection:receive "*a"):match "\r\n\r\n(.*)"
  connection:close()
  return body
end

local function load_with_wrk(workspace, port)
  local output = workspace:succeed({
    "wrk", "-t", "1", "-c", "32", "-d", "1s", "http://127.0.0.1:" .. port,
  }).output
  assert.not_matches("Non%-2xx", output)
  assert.not_matches("Socket errors", output)
end

it("lists a block of Lua under nginx.conf, in every worker", function()
  local workspace, port = Workspace.new(), hosts.free_port()
  local is_root = workspace:succeed { "id", "-u" }.output == "0\n"
  workspace:write("conf/sites/other.conf", included)
  workspace:write("conf/nginx.conf", (configuration:gsub("@(%u+)@",
    { PORT = port, USER = is_root and "user root;" or "" })))
  local server <close> = hosts.start(workspace, hosts.exec {
    "-q", "-o", "out", "--clock=cpu", "/usr/sbin/nginx", "-e", "stderr",
    "-p", workspace.directory .. "/", "-c", "conf/nginx.conf",
  })
  local sum = 0
  for step = 1, 20000 do sum = sum + math.sin(step) end
  local reply = math.floor(sum * 1000) .. "}\n"
  assert.equal(reply, fetch(server, port, "/"))
  load_with_wrk(workspace, port)
  local master = workspace:read "pid":match "%d+"
  workspace:succeed { "sh", "-c", 'kill -HUP "$0"', master }
  server:await("the first workers' profiles", function()
    return #workspace:list "^out%.%d%d+$" >= 2
  end)
  load_with_wrk(workspace, port)
  assert.equal(reply, fetch(server, port, "/"))
  assert.equal("other\n", fetch(server, port, "/other"))
  workspace:succeed { "sh", "-c", 'kill -QUIT "$0"', master }
  local result = server:wait()
  assert.same({ 0, "" }, { result.status, result.errors })

  local workers, others = 0, 0
  for _, name in ipairs(workspace:list "^out%.%d%d") do
    local profile = Profile.load(workspace, name)
    assert.equal(hosts.line_with(configuration, "math.sin"),
      hosts.busiest_line(profile, "conf/nginx.conf"))
    workers = workers + 1
    others = others + #profile:files_named "conf/sites/other.conf"
  end
  assert.same({ 4, 1 }, { workers, others })
end)
