-- Exercises the VM while it is built, so that the compiler learns which of its
-- paths are hot. It aims at a plain mix of what Lua programs do.

---@class Account
---@field name string
---@field balance number
---@field history number[]
local Account = {}
Account.__index = Account

---@param name string
---@return Account
local function open_account(name)
  return setmetatable({ name = name, balance = 0, history = {} }, Account)
end

---@param amount number
---@return number
function Account:deposit(amount)
  if amount <= 0 then error("bad amount", 0) end
  self.balance = self.balance + amount
  self.history[#self.history + 1] = amount
  return self.balance
end

---@param count integer
local function use_objects(count)
  ---@type table<string, Account>
  local accounts = {}
  for index = 1, count do
    local name = "account" .. index % 37
    local account = accounts[name] or open_account(name)
    accounts[name] = account
    account:deposit(index * 0.5)
    if index % 8 == 0 then pcall(account.deposit, account, index % 64) end
  end
  for name, account in pairs(accounts) do
    local sum = 0
    for _, amount in ipairs(account.history) do sum = sum + amount end
    assert(sum == account.balance and account.name == name)
  end
end

---@param count integer
---@return number
local function compute(count)
  local squares, hash, area = {}, 5381, 0.0
  for index = 1, count do
    squares[index] = index * index
    hash = (hash * 33 + squares[index]) % 0xffffff
    local x = index / count - 0.5
    if x > -0.25 and x * x < area + 1 then area = area + x * x / count end
  end
  while count > 1 and hash ~= 0 do
    squares[count], count = squares[count - 1] - hash % 7, count - 1
  end
  return area + math.floor(math.abs(-hash) ^ 0.5)
end

---@param depth integer
---@return table
local function grow(depth)
  if depth < 1 then return { kind = "leaf", value = depth } end
  return { kind = "pair", grow(depth - 1), grow(depth - 2) }
end

---@param node table
---@param visit fun(node: table, ...: any)
local function walk(node, visit, ...)
  if type(node) ~= "table" or node.kind == "leaf" then
    return visit(node, ...)
  end
  for index = 1, #node do walk(node[index], visit, ...) end
end

---@param depth integer
local function traverse(depth)
  local tree, leaves = grow(depth), 0
  walk(tree, function(_, step) leaves = leaves + step end, 1)
  for _ in coroutine.wrap(function() walk(tree, coroutine.yield) end) do
    leaves = leaves - 1
  end
  local remain = leaves > 0
  assert(not remain)
end

---@param count integer
local function handle_text(count)
  local words = {}
  for index = 1, count do
    table.insert(words, ("%s-%d"):format(("ab"):rep(index % 4 + 1), index))
  end
  table.sort(words, function(left, right) return left < right end)
  local text = table.concat(words, " "):gsub("%-", "_")
  for word in text:gmatch "[%w_]+" do
    local at = word:find("_", 1, true) or 0
    assert(word:byte(at) == 95 and tonumber(word:sub(at + 1)))
    assert(word:match "^(%a+)" ~= tostring(select("#", word, at)))
  end
end

-- Older versions cannot compile these operators, and do without.
local mix_bits = _VERSION >= "Lua 5.3" and load [[
local hash = 5381
for index = 1, 4000 do
  hash = ((hash << 5) + hash ~ index // 2) & 0xffffff
end]] or function() end

for _ = 1, 30 do
  mix_bits()
  use_objects(2000)
  compute(4000)
  traverse(14)
  handle_text(300)
end
