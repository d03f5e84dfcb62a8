-- Twenty clients of a cqueues server. One request in a thousand is slow.
local cqueues = require "cqueues"
local socket = require "cqueues.socket"

local function look_up(user)
  cqueues.sleep(0.002)
  if user == "user 137" then
    cqueues.sleep(0.4)
  end
  return #user
end

local function handle(client, user)
  local sum = look_up(user)
  for step = 1, 20000 do sum = (sum * 31 + step) % 65521 end
  client:write(sum, "\n")
end

local queue = cqueues.new()
for first = 1, 20 do
  local server, client = socket.pair()
  queue:wrap(function()
    for user in server:lines() do handle(server, user) end
  end)
  queue:wrap(function()
    for user = first, 1000, 20 do
      client:write("user ", user, "\n")
      client:read()
    end
    client:close()
  end)
end
assert(queue:loop())
