-- usage: lua5.4 scripts/support/structure.lua FILE...
--
-- Checks which files of core/, cli/ and hosts/ include which, and what the core
-- may name. Run it in the project's root. It prints each fault, and then fails.

-- A layer may include those before it.
local layers = {
  "core/base", "core/os", "core/options", "core/timing", "core/profile",
  "core/record", "core/report", "core/compare", "core/session", "core/shared",
  "cli",
}

-- Outside core/os, the core has ISO C less threads and signals, and these few.
local portable_headers = {}
for name in ([[
  assert ctype errno float inttypes limits locale math stdalign stdarg stdatomic
  stdbool stddef stdint stdio stdlib string wchar
  fnmatch strings jansson uthash utlist zlib
]]):gmatch "%S+" do
  portable_headers[name .. ".h"] = true
end

local registers = { "%f[%w]REG_[%u%d]+", "uc_mcontext", "__asm" }
local virtual_machines = { "%f[%a]lua", "%f[%a]c?python" }
local vm_internals = {
  "%f[%w_]raw_", "%f[%w_]RAW_", "%f[%w_]OP_%u", "%f[%w_]CIST_", "i_ci",
}
local environment_changes = { "%f[%w_]u?n?setenv%s*%(", "%f[%w_]putenv%s*%(" }

-- The page colours source in whichever languages the build lists here.
local language_list = "LINEPROF_HTML_LANGUAGES"

local faults = {}

local function report(where, what, ...)
  faults[#faults + 1] = where .. ": " .. what:format(...)
end

local function is_under(folder, path)
  return path:sub(1, #folder + 1) == folder .. "/"
end

local function folder_of(path)
  return path:match "^(.*)/"
end

-- A version's folder is the other half of the one that it stands in.
local function unit_of(path)
  return (folder_of(path):gsub("/vm/.*", "/vm"))
end

local function module_of(path)
  return path:match "^(.*)%.[ch]$"
end

local function host_of(path)
  return path:match "^hosts/[^/]+"
end

local function layer_of(path)
  for rank, layer in ipairs(layers) do
    if is_under(layer, path) then return rank end
  end
end

-- ---- One line ---------------------------------------------------------------

local is_file = {}

local function normalised(path)
  local count
  repeat
    path, count = path:gsub("[^/.][^/]*/%.%./", "", 1)
  until count == 0
  return path
end

-- Returns the project's file that an include means, or nil for another's.
local function resolve(path, name, is_quoted)
  local roots = { (host_of(path) or "core") .. "/", "core/", "" }
  if is_quoted then table.insert(roots, 1, folder_of(path) .. "/") end
  for _, root in ipairs(roots) do
    local found = normalised(root .. name)
    if is_file[found] then return found end
  end
end

local function may_include(path, included)
  if host_of(path) then return host_of(path) == host_of(included) end
  if included == "hosts/lua-remote/remote.h" then
    return is_under("cli", path)
  end
  return (layer_of(included) or math.huge) <= (layer_of(path) or 0)
end

local function is_portable(path)
  return is_under("core", path) and not is_under("core/os", path)
end

-- Returns the project's file that the line includes, if any.
local function check_include(path, line, where)
  local opening, name = line:match '^%s*#%s*include%s*([<"])([^>"]+)'
  local included = name and resolve(path, name, opening == '"')
  if included and not may_include(path, included) then
    report(where, "may not include %s", included)
  elseif name and not included and is_portable(path)
    and not portable_headers[name] and not is_under("lineprof", name) then
    report(where, "only core/os may include <%s>", name)
  end
  return included
end

local function forbid(patterns, line, where, message)
  for _, pattern in ipairs(patterns) do
    if line:find(pattern) then return report(where, message) end
  end
end

local function check_words(path, line, where)
  if is_portable(path) and module_of(path) then
    forbid(registers, line, where, "only core/os may name a register")
  end
  if is_under("core", path) and not line:find(language_list) then
    forbid(virtual_machines, line:lower(), where, "the core may name no VM")
  end
  if is_under("hosts/lua", path) and not is_under("hosts/lua/vm", path) then
    forbid(vm_internals, line, where,
      "only hosts/lua/vm may name Lua's private fields and opcodes")
  end
  if not is_under("cli", path) and module_of(path) then
    forbid(environment_changes, line, where,
      "another thread may be reading the environment")
  end
end

-- ---- Cycles -----------------------------------------------------------------

local function sorted_keys(set)
  local keys = {}
  for key in pairs(set or {}) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

local function link(graph, from, to)
  if from and to and from ~= to then
    graph[from] = graph[from] or {}
    graph[from][to] = true
  end
end

local function check_cycles(graph, kind)
  local trail, depth_of, done = {}, {}, {}
  local function visit(node)
    if depth_of[node] then
      report(node, "a cycle of %s: %s -> %s", kind,
        table.concat(trail, " -> ", depth_of[node]), node)
    elseif not done[node] then
      table.insert(trail, node)
      depth_of[node] = #trail
      for _, target in ipairs(sorted_keys(graph[node])) do visit(target) end
      table.remove(trail)
      depth_of[node], done[node] = nil, true
    end
  end
  for _, node in ipairs(sorted_keys(graph)) do visit(node) end
end

-- ---- All the files ----------------------------------------------------------

local folders, modules = {}, {}

local function check_file(path)
  if module_of(path) and not (layer_of(path) or host_of(path)) then
    report(path, "is in no layer; add its folder to this script's list")
  end
  local number = 0
  for line in io.lines(path) do
    number = number + 1
    local where = path .. ":" .. number
    local included = module_of(path) and check_include(path, line, where)
    if included then
      link(folders, unit_of(path), unit_of(included))
      link(modules, module_of(path), module_of(included))
    end
    check_words(path, line, where)
  end
end

for _, path in ipairs(arg) do is_file[path] = true end
for _, path in ipairs(arg) do check_file(path) end
check_cycles(folders, "folders")
check_cycles(modules, "modules")
for _, fault in ipairs(faults) do print(fault) end
os.exit(#faults == 0)
