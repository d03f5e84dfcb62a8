-- The :Lineprof command, and the times that it puts beside a buffer's lines.
local editor = {}

---@class lineprof.editor.Line
---@field line integer
---@field text string?
---@field total_ns integer
---@field self_ns integer
---@field hits integer?
---@field compiled_ns integer?
---@field aborts { reason: string, count: integer }[]?

local namespace = vim.api.nvim_create_namespace "lineprof"
local group = vim.api.nvim_create_augroup("lineprof", { clear = true })

-- A line with this share of the time stands out.
local hot_share = 0.05

---@type table<string, lineprof.editor.Line[]> by absolute path
local lines_of = {}
local program_ns = 1
local last_profile

---The module is beside this plug-in when both have been installed.
---@return lineprof
local function load_module()
  local own = debug.getinfo(1, "S").source:sub(2)
  local prefix = own:match "^(.*)/share/lineprof/neovim/"
  local path = prefix and prefix .. "/lib/lua/5.1/lineprof.so"
  local open = not package.loaded.lineprof and not package.preload.lineprof
    and path and package.loadlib(path, "luaopen_lineprof")
  if open then package.loaded.lineprof = open "lineprof" end
  local found, module = pcall(require, "lineprof")
  if not found then
    error("lineprof: cannot load the module; add PREFIX/lib/lua/5.1/?.so to "
      .. "package.cpath (" .. tostring(module):match "[^\n]*" .. ")", 0)
  end
  return module
end

---@param line lineprof.editor.Line
---@return string
local function describe(line)
  local parts = {
    ("%.1f ms %.1f%%"):format(line.total_ns / 1e6,
      100 * line.total_ns / program_ns),
  }
  if line.hits then parts[#parts + 1] = ("%d hits"):format(line.hits) end
  if line.compiled_ns and line.self_ns > 0 then
    parts[#parts + 1] =
      ("%.0f%% compiled"):format(100 * line.compiled_ns / line.self_ns)
  end
  parts[#parts + 1] = line.aborts and line.aborts[1] and line.aborts[1].reason
  return table.concat(parts, ", ")
end

---A line that has been edited since it ran gets no time.
---@param buffer integer
local function annotate(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local path = vim.fn.resolve(vim.api.nvim_buf_get_name(buffer))
  for _, line in ipairs(lines_of[path] or {}) do
    local text =
      vim.api.nvim_buf_get_lines(buffer, line.line - 1, line.line, false)[1]
    if text and text == line.text then
      local is_hot = line.total_ns >= hot_share * program_ns
      local highlight = is_hot and "WarningMsg" or "Comment"
      vim.api.nvim_buf_set_extmark(buffer, namespace, line.line - 1, 0, {
        virt_text = { { describe(line), highlight } },
      })
    end
  end
end

local function annotate_all()
  vim.api.nvim_clear_autocmds { group = group }
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) then annotate(buffer) end
  end
  if next(lines_of) then
    vim.api.nvim_create_autocmd("BufReadPost", {
      group = group,
      callback = function(event) annotate(event.buf) end,
    })
  end
end

---@param profile lineprof.Profile
local function show(profile)
  local figures = vim.json.decode(profile:json())
  last_profile, lines_of = profile, {}
  program_ns = math.max(figures.elapsed_ns - figures.overhead_ns, 1)
  for _, file in ipairs(figures.files) do
    lines_of[file.path] = vim.list_extend(lines_of[file.path] or {},
      vim.tbl_filter(function(line)
        return line.line > 0 and line.total_ns > 0
      end, file.lines))
  end
  annotate_all()
end

---@type table<string, fun(words: string[])>
local commands = {}

function commands.start(words)
  local options = {}
  for _, word in ipairs(words) do
    local name, value = word:match "^([^=]+)=(.*)$"
    options[name or word] = value or true
  end
  load_module().start(options)
end

function commands.stop()
  show(load_module().stop())
end

function commands.report()
  local module = load_module()
  if module.running() then show(module.snapshot()) end
  if not last_profile then
    error("lineprof: nothing has been recorded; use :Lineprof start", 0)
  end
  vim.cmd "new"
  vim.api.nvim_buf_set_lines(0, 0, -1, false,
    vim.split(last_profile:listing(), "\n"))
  vim.cmd "setlocal buftype=nofile bufhidden=wipe noswapfile"
  vim.cmd "setlocal nomodifiable nowrap"
end

function commands.clear()
  lines_of = {}
  annotate_all()
end

---@param text string what follows :Lineprof
function editor.run(text)
  local words = vim.split(vim.trim(text), "%s+")
  local command = commands[table.remove(words, 1)]
    or function() error("lineprof: use start, stop, report or clear", 0) end
  local succeeded, problem = pcall(command, words)
  if not succeeded then
    vim.notify(tostring(problem):match "lineprof: .*" or tostring(problem),
      vim.log.levels.ERROR)
  end
end

---@param word string
---@return string[]
function editor.complete(word)
  return vim.tbl_filter(function(name) return vim.startswith(name, word) end,
    { "start", "stop", "report", "clear" })
end

return editor
