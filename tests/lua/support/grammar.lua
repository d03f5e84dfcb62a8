-- What generated programs are made of. In a template, $name is one of that
-- rule's templates, and @ is a number unique to this use, for labels. A space
-- may become a line break, so strings have none.
--
-- Every loop is bounded, and a function calls only earlier ones, so every
-- program ends. `leaves` are the templates that do not nest further.
local versions = require "support.versions"

local grammar = {}

-- The start of each program. Its helpers have lines and branches of their own,
-- so that returning from them is part of the test. There is no __concat: on
-- Debian 12's Lua, one that grows the stack corrupts it, with or without us.
grammar.prelude = [[
local spawn = ...
local fuel, checksum, nothing = 0, 0, nil
local can_yield = coroutine.isyieldable or function()
  local thread, is_main = coroutine.running()
  return thread and not is_main
end
local function pause(value)
  if can_yield() then coroutine.yield(value) end
  return value
end
local function half(_, value)
  if type(value) ~= "number" then return 1 end
  return pause(math.floor(value / 2))
end
local function is_odd(left, right)
  return (half(nil, left) + half(nil, right)) % 2 == 1
end
local meta = {
  __add = half, __mul = half, __band = half, __shl = half,
  __unm = half, __len = half, __index = half, __newindex = half, __call = half,
  __lt = is_odd, __le = is_odd, __eq = is_odd,
}
local object, other = setmetatable({}, meta), setmetatable({}, meta)
local function closer(action) return setmetatable({}, { __close = action }) end
local quiet = closer(function() checksum = checksum + 1 end)
local yielding = closer(function() pause(0) end)
local failing = closer(function() error("closing") end)
local function upto(limit, index)
  if index < limit then return pause(index + 1) end
end
local function drive(thread, steps)
  for _ = 1, steps do coroutine.resume(thread) end
  return thread
end
local function second(_, value) return value or 0 end
local methods = { second = second }
]]

grammar.variable = { leaves = { "a", "b", "c" } }
grammar.count = { leaves = { "0", "1", "2", "3", "a % 3" } }
grammar.closable = {
  leaves = { "quiet", "quiet", "yielding", "yielding", "failing", "nil" },
}

grammar.value = {
  leaves = { "$variable", "$variable", "1", "7", "300", "100000", "fuel" },
  "( $value + $value )",
  "( $value - 1 )",
  "( $value * $value % 101 )",
  "( $value // 3 ~ $value )",
  "( $value >> 1 )",
  "( - $value )",
  "( $condition and $value or $value )",
  "( nothing or $value )",
  "#( $value .. 'x' .. $value )",
  "#{ $value , $value , key = $value }",
  "$callee ( $value , $value )",
  "methods : second ( $value )",
  "second ( $condition , $value )",
  "math.max ( $value , $value )",
  "select ( '#' , $value , $condition )",
  "pause ( $value )",
  "( object + $value )",
  "( $value * object )",
  "( object & 3 )",
  "( object << 1 )",
  "( - object )",
  "( # object )",
  "object [ $value ]",
  "object . field",
  "object ( $value )",
  "( function ( ... ) return select ( '#' , ... ) + $value end ) ( a , b )",
  "( function ( ... rest ) return rest [ 1 ] + rest . n end ) ( $value , b )",
  "( function ( ... rest ) return # rest + $value end ) ( a , b )",
  "( function ( ) return $callee ( $value , c ) end ) ( )",
}

grammar.condition = {
  leaves = { "a < b", "b <= 7", "c > 1", "a == b", "c ~= 300", "a % 2 == 0" },
  "$value < $value",
  "$value >= $value",
  "$value == 'text'",
  "( $condition and $condition )",
  "( $condition or $condition )",
  "( $condition and $condition or $condition and $condition )",
  "not ( $condition )",
  "( $condition ) == ( $condition )",
  "( nothing and a )",
  "object < $value",
  "object <= other",
  "object > 3",
  "object == other",
  "true",
  "false",
}

grammar.failure = {
  leaves = {
    "error ( 'raised' )",
    "a = a + nothing",
    "a = nothing . field",
    "nothing ( a )",
    "a = a // ( b - b )",
    "if a < nothing then a = 1 end",
    "for _ = 1 , nothing do a = 1 end",
    "for _ in nothing do a = 1 end",
    "return nothing ( a )",
  },
}

grammar.statement = {
  leaves = {
    "$variable = $value",
    "$variable , $variable = $value , $value",
    "checksum = checksum * 31 + $value",
    "object [ $value ] = $value",
    "do local flag = $condition ; c = flag and 1 or c end",
    "$callee ( $value , $value , $value )",
    "pause ( $value )",
  },
  "if $condition then $block end",
  "if $condition then $block else $block end",
  "if $condition then $block elseif $condition then $block else $block end",
  "if $condition then end",
  "if $condition then return $value end",
  "if $condition then return $callee ( $value , a ) end",
  "if $condition then return math.abs ( $value ) end",
  "if $condition and $condition then $failure end",
  "for index = 1 , $count do a = a + index ; $block end",
  "for _ = $count , 1 , -1 do $block if $condition then break end $block end",
  "for _ = 0.5 , $count do $block end",
  "for _ = 1 , $count do end",
  "for _ , item in ipairs { $value , $value } do b = item ; $block end",
  "for _ in pairs { } do $block end",
  "for _ in upto , $count , 0 do $block end",
  "for _ in upto , 3 , 0 , $closable do if $condition then break end end",
  "for _ in next , { 1 , 2 } , nil , $closable do $block end",
  "do local left = $count ; while left > 0 do left = left - 1 ; $block end end",
  "do local n = 0 ; while n < 3 and $condition do n = n + 1 ; $block end end",
  "do local n = 0 ; while true do n = n + 1 ; if n > 2 then break end $block"
    .. " end end",
  "do local n = 0 ; repeat n = n + 1 ; $block until n > 2 or $condition end",
  "do local n = 0 ; repeat n = n + 1 ; local kept = n ; $block"
    .. " until ( function ( ) return kept > 1 end ) ( ) end",
  "for _ = 1 , $count do if $condition then goto skip@ end $block"
    .. " ::skip@:: end",
  "do local n = 0 ; ::again@:: n = n + 1 ; $block"
    .. " if n < 3 then goto again@ end end",
  "do for _ = 1 , 2 do for _ = 1 , 2 do local _ <close> = $closable ;"
    .. " if $condition then goto out@ end end end $block ::out@:: end",
  "do goto over@ ; $block ::over@:: end",
  "do local _ <close> = $closable ; $block end",
  "do local _ <close> = $closable ; local _ <close> = $closable ;"
    .. " if $condition then return $value end end",
  "do local _ <close> = closer ( function ( ) $block end ) ; $block end",
  "for index = 1 , 2 do local function add ( ) a = a + index ; $block end"
    .. " add ( ) ; if $condition then break end end",
  "do local function down ( n ) if n == 0 then return 0 end $block"
    .. " return down ( n - 1 ) end down ( $count ) end",
  "do local function down ( n , ... ) if n > 0 then down ( n - 1 , n , ... )"
    .. " end $block end down ( 2 ) end",
  "pcall ( function ( ) $block $failure end )",
  "do global * ; global function once@ ( ) $block end once@ ( ) end",
  "do global * ; global set@ = $value ; $block set@ = nil end",
  "do local redefined ; function redefined ( ) a = a + 1 ; $block end"
    .. " redefined ( ) end",
  "do local n = 0 ; for _ in upto , 2 , 0 do n = n + 1 ; $block end end",
  "pcall ( $callee , $value , $value )",
  "xpcall ( function ( ) $block $failure end , function ( ) c = c + 1 end )",
  "drive ( spawn ( function ( ) $block pause ( 1 ) ; $block end ) , 9 )",
  "drive ( spawn ( function ( ... ) $block $failure end ) , 9 )",
  "coroutine.close ( drive ( spawn ( function ( ) local _ <close> ="
    .. " $closable ; pause ( 1 ) ; $block end ) , $count ) )",
  "string.gsub ( 'ab' , '.' , function ( ) $block end )",
  "table.sort ( { 3 , 1 , 2 } , function ( x , y ) $block return x < y end )",
  -- Lua stores an absolute line number once in 128 instructions.
  ("a = a + 1 ; b = b - a ; "):rep(35) .. "$block",
}

grammar.block = {
  leaves = { "$statement ;" },
  "$statement ;",
  "$statement ; $statement ;",
}

grammar.parameters = { leaves = { "( a , b )", "( a , b , ... )" } }

-- Fuel bounds the number of calls, which could otherwise grow exponentially.
grammar.body = {
  leaves = {
    "$parameters local c = 2 ; fuel = fuel - 1 ; if fuel < 0 then return 0 end"
      .. " $statement ; $statement ; $statement ; return $value end",
  },
}

-- The version that first has each piece of syntax.
local firsts = {
  ["goto"] = "5.2", ["//"] = "5.3", [">>"] = "5.3", ["<<"] = "5.3",
  ["&"] = "5.3", ["<close>"] = "5.4", ["$closable"] = "5.4",
  ["global"] = "5.5", ["... rest"] = "5.5",
}

local function drop_newer(templates)
  for index = #templates, 1, -1 do
    for syntax, version in pairs(firsts) do
      if templates[index]:find(syntax, 1, true)
        and not versions.since(version) then
        table.remove(templates, index)
        break
      end
    end
  end
end

for _, rule in pairs(grammar) do
  if type(rule) == "table" then
    drop_newer(rule)
    drop_newer(rule.leaves)
  end
end

return grammar
