-- Fills the heap with small objects, the dearest kind to track, and prints the
-- process's peak memory and the heap's size in KiB.
collectgarbage "stop"
local limit, list = tonumber(arg[1]) * 1024, nil
while collectgarbage "count" < limit do
  for index = 1, 1000 do list = { list, index } end
end
local peak = io.open "/proc/self/status":read "*a":match "VmHWM:%s*(%d+)"
print(peak, ("%.0f"):format(collectgarbage "count"))
