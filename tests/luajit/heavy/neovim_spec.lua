-- TEST_NEOVIM names another Neovim than the system's.
local Profile = require "support.profile"
local Workspace = require "support.workspace"
local build = require "support.build"
local hosts = require "support.hosts"

local files = {
  ["plug/plugin/plug.lua"] = 'require "plug"\n',
  ["plug/lua/plug.lua"] = [[
local sum = 0
for step = 1, 8e6 do
  sum = sum + math.sin(step)
end
for _ = 1, 2e4 do vim.deepcopy { { 1, 2 }, { a = { b = { 3 } } } } end
io.write(math.floor(sum * 1000), "\n")
]],
}

local function neovim(workspace, ...)
  return {
    os.getenv "TEST_NEOVIM" or "nvim", "--headless", "-u", "NORC", "-i", "NONE",
    "-n", environment = { HOME = workspace.directory }, ...,
  }
end

local function file_ending(profile, pattern)
  for _, file in ipairs(profile.files) do
    if file.path:find(pattern) then return file end
  end
  error("no file matches " .. pattern)
end

describe("Neovim", function()
  it("shows its start-up, a plug-in and its own modules under exec", function()
    local workspace = Workspace.new(files)
    local function command()
      return neovim(workspace, "--cmd", "set rtp+=plug", "-c", "quit")
    end
    local plain = workspace:succeed(command())
    assert.same(plain, workspace:succeed(
      hosts.exec(hosts.prefixed({ "-q", "-o", "out" }, command()))))
    local profile = Profile.load(workspace, "out")
    assert.equal(3, hosts.busiest_line(profile, "plug/lua/plug.lua"))
    local shared = file_ending(profile, "runtime/lua/vim/.*shared.lua$")
    local timed = 0
    for _, line in ipairs(shared.lines) do
      timed = timed + (line.text and line.self_ns or 0)
    end
    assert.is_true(timed > 0)
  end)

  it("puts times beside a buffer's lines with :Lineprof", function()
    local workspace = Workspace.new(files)
    workspace:write("check.lua", [[
vim.cmd "Lineprof start clock=cpu"
dofile "plug/lua/plug.lua"
vim.cmd "edit plug/lua/plug.lua"
vim.cmd "Lineprof stop"
local namespace = vim.api.nvim_get_namespaces().lineprof
local function marks()
  return vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })
end
for _, mark in ipairs(marks()) do
  io.write(mark[2] + 1, ": ", mark[4].virt_text[1][1], "\n")
end
vim.cmd "Lineprof clear"
io.write(#marks(), " left\n")
vim.cmd "Lineprof report"
io.write(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"))
]])
    local command = neovim(workspace, "--cmd",
      "set rtp+=" .. build.source_directory .. "/hosts/luajit/neovim",
      "-c", "luafile check.lua", "-c", "Lineprof stop", "-c", "quitall")
    command.environment.LUA_CPATH = build.module_path
    local result = workspace:succeed(command)
    assert.matches("\n3: [%d.]+ ms [%d.]+%%, %d+%% compiled\n", result.output)
    assert.matches("\n0 left\n.*Hottest lines.*plug.lua:3", result.output)
    assert.matches("lineprof: no recording is running", result.errors)
  end)
end)
