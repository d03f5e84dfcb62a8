-- An LPeg grammar that evaluates arithmetic through Lua callbacks.
local lpeg = require "lpeg"
local scale = tonumber(arg[1]) or 1

local function apply(left, operator, right)
  if operator == "+" then return left + right end
  if operator == "-" then return left - right end
  if operator == "*" then return left * right % 1000003 end
  return left // right
end

local space = lpeg.S " \n" ^ 0

local function chain(operand, operators)
  local operator = lpeg.C(lpeg.S(operators)) * space
  return lpeg.Cf(operand * lpeg.Cg(operator * operand) ^ 0, apply)
end

local expression = lpeg.P {
  "sum",
  sum = chain(lpeg.V "product", "+-"),
  product = chain(lpeg.V "factor", "*/"),
  factor = lpeg.R "09" ^ 1 / tonumber * space
    + "(" * space * lpeg.V "sum" * ")" * space,
}

local text = ("(12 + 345) * 6 - 7890 / (3 + 4 * (5 - 2)) +\n"):rep(500) .. "1"
local total = 0
for _ = 1, math.ceil(300 * scale) do
  total = total + expression:match(text)
end
print(total)
