-- Short, so that the fuzzer is fast, but with each kind of call, and spans.
local function down(n)
  if n > 0 then return down(n - 1) + #("x"):rep(n) end
  local _ <close> = require("lineprof").span "wait"
  return coroutine.yield(0)
end
for _ = 1, 2000 do
  local resume = coroutine.wrap(down)
  resume(3) resume(1)
end
pcall(load "error{}")
