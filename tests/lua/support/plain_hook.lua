-- Reads what modules/plain_hook.c counted.
local plain_hook = {}

-- Returns hits by absolute path and line.
function plain_hook.read(workspace)
  local files = {}
  local rows = workspace:read "plain_hook.txt"
  for hits, line, name in rows:gmatch "(%d+) (%d+) ([^\n]*)" do
    local path = workspace:path(name)
    files[path] = files[path] or {}
    files[path][tonumber(line)] = tonumber(hits)
  end
  return files
end

return plain_hook
