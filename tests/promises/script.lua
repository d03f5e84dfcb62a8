-- A script written against release 1.0. It prints a profile's JSON.
local lineprof = require "lineprof"

local work = lineprof.wrap(function(count)
  for _ = 1, count do
    math.abs(count)
  end
end)

assert(lineprof.version:match "^%d+%.%d+%.%d+$" and not lineprof.running())
lineprof.start {
  engine = "auto", clock = "cpu", memory = true, rate = 1000, quiet = true,
  out = "whole.lineprof", listing = "whole.txt", delay = 0, every = 3600,
  max_sources = 100, max_depth = 100, max_paths = 100, wrapped = false,
}
work(1)
lineprof.pause()
work(10)
lineprof.resume()
assert(lineprof.running() and lineprof.snapshot():save "early.lineprof")
work(100)
local profile = lineprof.stop()
assert(not pcall(lineprof.stop))
assert(profile:listing { all = true, include = { "*.lua" } }:find "math.abs")
print(profile:json())
