-- Holds profiles against the two workloads whose true times are known.
local judge = {}

local function shares(times)
  local sum, result = 0, {}
  for _, time in pairs(times) do sum = sum + time end
  for key, time in pairs(times) do result[key] = time / sum end
  return result
end

-- mix.lua prints what each of its phases took.
function judge.phases_printed(output)
  local times = {}
  for name, seconds in output:gmatch "(%S+) (%S+)" do
    times[name] = tonumber(seconds)
  end
  return times
end

function judge.phases_in(profile, truth)
  local times = {}
  for _, row in ipairs(profile.functions) do
    if truth[row.name] then times[row.name] = row.total_ns end
  end
  return times
end

function judge.overlap(truth, times)
  local seen, sum = shares(times), 0
  for name, share in pairs(shares(truth)) do
    sum = sum + math.min(share, seen[name] or 0)
  end
  return sum
end

-- The four lines of straight.lua hold 1, 2, 4 and 8 copies of one operation.
-- Returns the worst error in points, and 1 if they are in that order, or 0.
function judge.straight(profile)
  local times, worst, ordered = {}, 0, true
  for _, file in ipairs(profile.files) do
    for _, line in ipairs(file.lines) do
      local copies = tonumber((line.text or ""):match "%-%- (%d) cop")
      if copies then times[copies] = line.self_ns end
    end
  end
  local seen = shares(times)
  for _, copies in ipairs { 1, 2, 4, 8 } do
    worst = math.max(worst, 100 * math.abs(seen[copies] - copies / 15))
    ordered = ordered and seen[copies] > (seen[copies // 2] or 0)
  end
  return worst, ordered and 1 or 0
end

return judge
