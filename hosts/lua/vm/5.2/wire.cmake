# What is particular to the wiring of Lua 5.2.
lineprof_wire(lua.c "lua_gc(L, LUA_GCRESTART, 0);"
  "@ lineprof_wired_interpreter(L);")
lineprof_wire_collector(luaC_forcestep "lua_State *L" L 1)
lineprof_wire_collector(luaC_fullgc "lua_State *L, int isemergency"
  "L, isemergency" 1)
lineprof_wire(lmem.c "return newblock;" "LINEPROF_ALLOCATED(g, nsize, realosize); @"
  AFTER "void *luaM_realloc_ (")
lineprof_wire(ldo.c "ci->callstatus = 0;" "@ LINEPROF_NATIVE_CALL(L, ci, f);")
lineprof_wire(ldo.c "ci->callstatus = CIST_LUA;"
  "@ LINEPROF_LUA_CALL(L, ci, p)")
foreach(call CALL TAILCALL)
  lineprof_wire(lvm.c "base = ci->u.l.base;" "{ @ LINEPROF_LOOK() }"
    AFTER "vmcase(OP_${call},")
endforeach()
