-- Filters a list of compile commands for clang-tidy. The Lua host is built once
-- for each version, but only its seam differs between them. So the seam keeps
-- every command, and any other file one: that for Lua 5.4, if it has one.
local json = require "dkjson"

---@type { file: string, command: string }[], table<string, integer>
local chosen, places = {}, {}
for _, entry in ipairs(json.decode(io.read "a") --[[@as table]]) do
  local place = not entry.file:find("/hosts/lua/vm/", 1, true)
    and places[entry.file]
  if not place then
    chosen[#chosen + 1] = entry
    places[entry.file] = #chosen
  elseif chosen[place].command:find "5%.[1235][^/ ]*%.dir/" then
    chosen[place] = entry
  end
end
print(json.encode(chosen))
