-- Redis, whose Lua 5.1 is static, has tables of its own layout, and is given
-- its scripts over the network.
local Workspace = require "support.workspace"
local attach = require "support.attach"
local hosts = require "support.hosts"

local steps = 20000

-- Both scripts are called "user_script", and their hot lines differ.
local checksum = [[
local sum = tonumber(ARGV[1])
for step = 1, 20000 do
  sum = (sum * 31 + step) % 65521 % 65519 % 65497 % 65479
end
return sum
]]

local counter = [[
redis.call("SET", KEYS[1], 0)
local count

for _ = 1, 1000 do
  count = redis.call("INCR", KEYS[1])
end
return count
]]

local library = [[
#!lua name=sums
local function mix(sum)
  for step = 1, 20000 do
    sum = (sum * 37 + step) % 65521 % 65519 % 65497 % 65479
  end
  return sum
end
redis.register_function("mixed", function(_, words)
  return 0 + mix(tonumber(words[1]))
end)
]]

local function sum_of(sum, factor)
  for step = 1, steps do
    sum = (sum * factor + step) % 65521 % 65519 % 65497 % 65479
  end
  return sum
end

-- Returns a number or a string, and fails if Redis answers with an error.
local function ask(connection, ...)
  local request = { "*" .. select("#", ...) }
  for _, word in ipairs { ... } do
    request[#request + 1] = ("$%d\r\n%s"):format(#tostring(word), word)
  end
  assert(connection:send(table.concat(request, "\r\n") .. "\r\n"))
  local kind, rest = assert(connection:receive()):match "^(.)(.*)"
  assert(kind == ":" or kind == "$", rest)
  return kind == ":" and tonumber(rest) or assert(connection:receive())
end

local function start()
  local port = hosts.free_port()
  local server = hosts.start(Workspace.new(), {
    "redis-server", "--bind", "127.0.0.1", "--port", tostring(port),
    "--save", "",
  })
  server.connection = hosts.connect(server, port)
  return server
end

local function repeatedly(server, expected, ...)
  for _ = 1, 20 do
    assert.equal(expected, ask(server.connection, ...))
  end
end

-- Returns the hottest line of the chunk whose text holds `words`.
local function hottest_line(profile, name, words)
  for _, file in ipairs(profile:files_named(name)) do
    local hottest, has_words = { total_ns = 0 }, false
    for _, line in ipairs(file.lines) do
      has_words = has_words or (line.text or ""):find(words, 1, true)
      if line.total_ns > hottest.total_ns then hottest = line end
    end
    if has_words then return hottest end
  end
  error(("no %s has the text %s"):format(name, words))
end

describe("Redis under attach", function()
  attach.it("serves on, and shows the hot lines of its scripts", function()
    local server <close> = start()
    local digest = ask(server.connection, "SCRIPT", "LOAD", counter)
    local profile = attach.record_under_load(server, function()
      repeatedly(server, sum_of(7, 31), "EVAL", checksum, 0, 7)
      repeatedly(server, 1000, "EVALSHA", digest, 1, "key")
    end, function(snapshot)
      return attach.worked_in "user_script" (snapshot)
        and attach.time_in(snapshot, "redis.call") > 2e7
    end)
    assert.equal("Lua 5.1.5", profile.runtime)
    assert.matches("^[^']*redis%-server 127.0.0.1:%d+$", profile.command)
    assert.equal(3, hottest_line(profile, "user_script", "sum * 31").line)
    local line = hottest_line(profile, "user_script", "INCR")
    assert.same({ 5, "redis.call" }, { line.line, line.callees[1].name })
    assert.equal(0, server:end_by("TERM").status)
  end)

  attach.it("serves on, and shows the hot line of a function", function()
    local server <close> = start()
    assert.equal("sums", ask(server.connection, "FUNCTION", "LOAD", library))
    local profile = attach.record_under_load(server, function()
      repeatedly(server, sum_of(7, 37), "FCALL", "mixed", 0, 7)
    end, attach.worked_in "user_function")
    assert.equal(4, hosts.busiest_line(profile, "user_function"))
    assert.matches("sum * 37", profile:line(4, "user_function").text, 1, true)
    assert.equal("mix", profile:line(9, "user_function").callees[1].name)
    assert.is_true(attach.time_in(profile, "mix") > 1e8)
    assert.equal(0, server:end_by("TERM").status)
  end)
end)
