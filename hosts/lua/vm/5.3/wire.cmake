# What is particular to the wiring of Lua 5.3.
lineprof_wire(lua.c "createargtable(L, argv, argc, script);"
  "@ lineprof_wired_interpreter(L);")
lineprof_wire_collector(luaC_step "lua_State *L" L "G(L)->gcrunning")
lineprof_wire_collector(luaC_fullgc "lua_State *L, int isemergency"
  "L, isemergency" 1)
lineprof_wire(lmem.c "return newblock;" "LINEPROF_ALLOCATED(g, nsize, realosize); @"
  AFTER "void *luaM_realloc_ (")
lineprof_wire(ldo.c "ci->callstatus = 0;" "@ LINEPROF_NATIVE_CALL(L, ci, f);")
lineprof_wire(ldo.c "ci->callstatus = CIST_LUA;"
  "@ LINEPROF_LUA_CALL(L, ci, p)")
