-- Reads the options that scripts/bench documents, and runs the sections.
local settings = { rounds = 5, workloads = "", columns = "", peers = {} }
local sections = {}
local known_sections = {
  speed = true, accuracy = true, startup = true, server = true, python = true,
  attach = true, memory = true, spans = true, luajit = true, scale = true,
}

local function refuse(problem)
  io.stderr:write("bench: ", problem, "; see scripts/bench --help\n")
  os.exit(2)
end

local function value_of(option)
  return table.remove(arg, 1) or refuse(option .. " needs a value")
end

while arg[1] do
  local word = table.remove(arg, 1)
  if word == "--rounds" then
    settings.rounds = math.tointeger(tonumber(value_of(word))) or 0
    if settings.rounds < 1 then refuse "--rounds needs a positive number" end
  elseif word == "--workloads" or word == "--columns" then
    settings[word:sub(3)] = value_of(word)
  elseif word == "--instructions" then
    settings.instructions, settings.rounds = true, 1
  elseif word == "--peer" then
    local name, command = value_of(word):match "^([^=]+)=(.+)$"
    if not name then refuse "--peer needs NAME=COMMAND" end
    table.insert(settings.peers, { name = name, command = command })
  elseif known_sections[word] then
    sections[#sections + 1] = word
  else
    refuse("'" .. word .. "' is not an option or a section")
  end
end

if #sections == 0 then
  sections = settings.instructions and { "speed" }
    or { "speed", "accuracy", "startup" }
end
for _, section in ipairs(sections) do
  require(section)(settings)
end
