-- Debian's pandoc, mpv and LuaTeX, none of which runs Lua 5.4.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"

local steps = 500000

local work = ([[
function Work(sum)
  for step = 1, %d do
    sum = (sum * 31 + step) %% 65521 %% 65519 %% 65497 %% 65479
  end
  return sum
end
]]):format(steps)

local function check_work(profile, runtime, engine, calls)
  local hits = profile:nonzero_hits "work.lua"
  assert.equal(runtime, profile.runtime:sub(1, 7))
  assert.equal(engine, profile.engine)
  assert.same({ calls * (steps + 1), calls * steps, calls },
    { hits[2], hits[3], hits[5] })
end

-- Returns the sum of the command's profiles, and its output.
local function profile_like_plain(workspace, command, profiled)
  local plain = workspace:succeed(command)
  assert.same(plain, workspace:succeed(hosts.prefixed(
    hosts.exec { "-q", "-o", "out", "--" }, profiled or command)))
  workspace:succeed {
    build.command, "merge", "-oall", table.unpack(workspace:list "^out"),
  }
  return Profile.load(workspace, "all"), plain.output
end

describe("exec", function()
  it("profiles a pandoc filter", function()
    local workspace = Workspace.new {
      ["work.lua"] = work .. [[
function Str(word)
  return pandoc.Str(word.text .. "=" .. Work(#word.text))
end
]],
      ["in.md"] = "one three seventeen\n",
    }
    local profile, output = profile_like_plain(workspace,
      { "pandoc", "--lua-filter", "work.lua", "in.md" })
    assert.matches("one=%d+ three=%d+ seventeen=%d+", output)
    check_work(profile, "Lua 5.3", "dispatch", 3)
    assert.equal(3, hosts.busiest_line(profile, "work.lua"))
  end)

  it("profiles an mpv script, beside mpv's own", function()
    local workspace = Workspace.new {
      ["work.lua"] = work .. [[
mp.add_timeout(0, function()
  print(Work(1), Work(2))
  mp.commandv("quit")
end)
]],
    }
    local profile, output = profile_like_plain(workspace, {
      "mpv", "--no-config", "--idle=yes", "--vo=null", "--ao=null",
      "--script=work.lua", "--msg-level=all=no,work=info",
    })
    assert.matches("%[work%] %d+ %d+", output)
    check_work(profile, "Lua 5.2", "dispatch", 2)
    assert.is_true(profile.runs > 1)
  end)

  it("advises LuaTeX to load the module, and that works", function()
    local workspace = Workspace.new {
      ["work.lua"] = work,
      ["empty.lua"] = "",
      ["paper.tex"] = [[
\catcode`\{=1 \catcode`\}=2
\directlua{dofile("work.lua")}
\message{(\directlua{tex.print(Work(1))})(\directlua{tex.print(Work(2))})}
\end
]],
    }
    local function luatex(first)
      return {
        "luatex", "--ini", "--interaction=nonstopmode", "--lua=" .. first,
        "./paper.tex",
      }
    end
    local advice = workspace:succeed(hosts.exec(luatex "empty.lua")).errors
    workspace:write("start.lua",
      assert(advice:match "libtexlua53[^\n]*module, with: ([^\n]*)"))
    local profile, output =
      profile_like_plain(workspace, luatex "empty.lua", luatex "start.lua")
    assert.matches("%(%d+%)%(%d+%)", output)
    check_work(profile, "Lua 5.3", "hook", 2)
  end)
end)
