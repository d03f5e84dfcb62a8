# What is particular to the wiring of Lua 5.1.
lineprof_wire(lua.c "lua_gc(L, LUA_GCRESTART, 0);"
  "@ lineprof_wired_interpreter(L);")
lineprof_wire_collector(luaC_step "lua_State *L" L 1)
lineprof_wire_collector(luaC_fullgc "lua_State *L" L 1)
lineprof_wire(ldo.c "ci->nresults = nresults;"
  "@ LINEPROF_CALL(L, p->lineprof_counters);" AFTER "ci->tailcalls = 0;")
lineprof_wire(ldo.c "ci->nresults = nresults;" "@ LINEPROF_CALL(L, curr_func(L)->c.f);"
  AFTER "L->base = ci->base = ci->func + 1;")
lineprof_wire(lvm.c "ra = RA(i);" "LINEPROF_FETCHED() @" AFTER "luaV_execute (")
foreach(place "traceexec(L, pc)" "switch (luaD_precall(L, ra, nresults))"
              "switch (luaD_precall(L, ra, LUA_MULTRET))")
  lineprof_wire(lvm.c "  base = L->base;" "@ LINEPROF_LOOK()" AFTER "${place}")
endforeach()
