# Where the macros of macros.h go, in every version. Each family's wire.cmake
# includes this.

function(lineprof_include name after header)
  lineprof_wire(${name} "\n\n" "\n#include \"${header}\"\n"
    AFTER "#include \"${after}\"")
  set(text_${name} "${text_${name}}" PARENT_SCOPE)
endfunction()

# Puts `code` at the start of a function.
function(lineprof_wire_start name function code)
  lineprof_wire(${name} "{" "@ ${code}" AFTER "${function} (")
  set(text_${name} "${text_${name}}" PARENT_SCOPE)
endfunction()

# Has a function of the collector count as a call, whenever it `works`.
function(lineprof_wire_collector function parameters arguments works)
  set(plain "static void plain_${function} (${parameters})")
  set(call "plain_${function}(${arguments})")
  lineprof_wire(lgc.c "void ${function} (${parameters}) {"
    "${plain}; @ if (${works}) { LINEPROF_COLLECT(L, ${call}); } else ${call}; } ${plain} {")
  set(text_lgc.c "${text_lgc.c}" PARENT_SCOPE)
endfunction()

# Fields
lineprof_wire(lobject.h "} Proto;"
  "struct lineprof_counter *lineprof_counters; @")
lineprof_wire(lstate.h "} global_State;" "lineprof_wiring *lineprof; @")
lineprof_include(lstate.h lzio.h vm/${family}/wiring.h)
string(APPEND text_lstate.c
  "lineprof_wiring **lineprof_wiring_of (lua_State *L) "
  "{ return &LINEPROF_OF(L); }\n"
  "lineprof_counter **lineprof_counters_of (const void *p) "
  "{ return &((Proto *)p)->lineprof_counters; }\n"
  "void lineprof_set_traps (lua_State *L) { LINEPROF_SET_TRAPS(L); }\n")

# States and threads
lineprof_wire(lstate.c "g->frealloc = f;"
  "@ g->lineprof = (lineprof_wiring *)&lineprof_dormant;")
lineprof_wire(lstate.c "return L;" "if (L) lineprof_wired_open(L); @")
lineprof_wire(lstate.c "(*g->frealloc)(g->ud,"
  "lineprof_wired_close(g->lineprof); @")
lineprof_wire_start(lstate.c luaE_freethread
  "lineprof_wired_free_thread(LINEPROF_OF(L), L1);")
lineprof_include(linit.c lauxlib.h vm/wiring.h)
lineprof_wire(linit.c "\n}" " lineprof_wired_libraries(L);@"
  AFTER "LUALIB_API void luaL_open")
lineprof_include(lua.c lualib.h vm/wiring.h)
lineprof_wire_start(lua.c "int main" "lineprof_wired_interpreter(NULL);")

# Loading and freeing functions
lineprof_wire(lfunc.c "f->source = NULL;" "@ f->lineprof_counters = NULL;")
lineprof_wire_start(lfunc.c luaF_freeproto "LINEPROF_WHEN_ON(L, free_proto, f);")
lineprof_wire(lapi.c ";" "@ if (status == 0) { LINEPROF_WHEN_ON(L, load, L); }"
  AFTER "luaD_protectedparser(")

# Calls
lineprof_include(ldo.c lzio.h vm/counting.h)

# Returns, errors, resumes and yields
lineprof_wire_start(ldo.c luaD_poscall
  "LINEPROF_SETTLE(L); LINEPROF_RETURNS(LINEPROF_OF(L), L, L->ci);")
lineprof_wire_start(ldo.c luaD_throw "LINEPROF_CHECK(L);")
lineprof_wire_start(ldo.c luaD_rawrunprotected
  "LINEPROF_UNWOUND(L); LINEPROF_ENTER(L);")
lineprof_wire(ldo.c "return lj.status;" "LINEPROF_LEAVE(L, lj.status) @")
lineprof_wire(ldo.c "L->errfunc = old_errfunc;" "@ LINEPROF_UNWOUND(L);")
lineprof_wire(ldo.c "lua_unlock(L);\n  return " "LINEPROF_UNWOUND(L); @"
  AFTER "LUA_API int lua_resume (")

# The collector
lineprof_wire(lapi.c "lua_lock(L);" "@ LINEPROF_BEGIN_ASKING(L);"
  AFTER "int lua_gc (")
lineprof_wire(lapi.c "return res;" "LINEPROF_END_ASKING(L); @"
  AFTER "int lua_gc (")
lineprof_wire(lgc.c " atomic (lua_State *L) {"
  "@ if (LINEPROF_OF(L)->counting) LINEPROF_OF(L)->collections++;")

# The dispatch loop
set(text_lineprof_loop.h
  "#define LINEPROF_IN_THE_LOOP\n#include \"vm/${family}/wiring.h\"\n")
