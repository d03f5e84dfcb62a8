#include "code/probe_program.h"

#include "code/scratch.h"
#include "vm/portable.h"

/*
 * Under a hook the processor predicts real code far worse than a tight loop, so
 * the first two probes mix their instructions and branch at random. Padding
 * that never runs makes Lua's searches for the lines after it longer.
 */
static const char program[] =
    "local body = [[\n"
    "  seed = (seed * 75 + 74) % 65537\n"
    "  local bits = seed % 4\n"
    "  local kind = node.kind\n"
    "  if bits < 2 then\n"
    "    a = node.left\n"
    "    b = list[2]\n"
    "  else\n"
    "    b = node.right\n"
    "  end\n"
    "  if kind == 'leaf' and seed > 16384 then\n"
    "    node.left = b\n"
    "  elseif a > 100 then\n"
    "    a = 0\n"
    "  end\n"
    "  local item = list[bits + 1]\n"
    "  if seed % 7 < 3 then\n"
    "    a = item\n"
    "    node.right = a\n"
    "  end\n"
    "  if item and seed % 5 == 0 then\n"
    "    b = node.left + 1\n"
    "    b = list[1]\n"
    "  end\n"
    "]]\n"
    "local function probe(lines, first_line, padding)\n"
    "  return (loadstring or load)(('\\n'):rep(first_line) .. [[\n"
    "    local node, list = {kind = 'leaf', left = 1, right = 2}, {1, 2, 3, "
    "4}\n"
    "    local seed = 1\n"
    "    return function(rounds)\n"
    "      local node, list, a, b = node, list, 1, 2\n"
    "      if not a then ]] .. ('a = 0 '):rep(padding) .. [[ end\n"
    "      for _ = 1, rounds do ]] .. lines .. ' end end')()\n"
    "end\n"
    "local function increment(x)\n"
    "  return x + 1\n"
    "end\n"
    "local abs = math.abs\n"
    "return {probe(body, 100, 0), probe(body:gsub('\\n', ' '), 200, 0),\n"
    "function(rounds)\n"
    "  local x = 0\n"
    "  for i = 1, rounds do\n"
    "    x = x + i\n"
    "  end\n"
    "end, function(rounds)\n"
    "  local x = 0\n"
    "  for _ = 1, rounds do\n"
    "    x = increment(x)\n"
    "  end\n"
    "end, function(rounds)\n"
    "  local x = 0\n"
    "  for i = 1, rounds do\n"
    "    x = abs(i)\n"
    "  end\n"
    "end, probe(body, 300, 50), increment, abs}";

static int new_thread(lua_State *scratch) {
  lua_State **result = lua_touserdata(scratch, 1);
  if (!lp_scratch_run(scratch, program)) {
    return 0;
  }
  lua_State *thread = lua_newthread(scratch);
  vm_register(scratch, thread);
  for (int index = 1; index <= LP_PROBE_FUNCTIONS; index++) {
    lua_rawgeti(scratch, 2, index);
  }
  lua_xmove(scratch, *result = thread, LP_PROBE_FUNCTIONS);
  return 0;
}

lua_State *lp_probe_thread(lua_State *scratch) {
  lua_State *thread = NULL;
  return vm_protect(scratch, new_thread, &thread) == LUA_OK ? thread : NULL;
}

void lp_run_probe(lua_State *thread, lineprof_probe probe, int rounds) {
  lua_pushvalue(thread, (int)probe + 1);
  lua_pushinteger(thread, rounds);
  if (lua_pcall(thread, 1, 0, 0) != LUA_OK) {
    lua_pop(thread, 1);
  }
  lua_sethook(thread, NULL, 0, 0);
}
