# What is particular to the wiring of Lua 5.1.
lineprof_wire(lua.c "lua_gc(L, LUA_GCRESTART, 0);"
  "@ lineprof_wired_interpreter(L);")
lineprof_wire_collector(luaC_step "lua_State *L" L 1)
lineprof_wire_collector(luaC_fullgc "lua_State *L" L 1)
lineprof_wire(lmem.c "return block;" "LINEPROF_ALLOCATED(g, nsize, osize); @"
  AFTER "void *luaM_realloc_ (")
lineprof_wire(ldo.c "ci->nresults = nresults;"
  "@ LINEPROF_LUA_CALL(L, ci, p)" AFTER "ci->tailcalls = 0;")
lineprof_wire(ldo.c "ci->nresults = nresults;"
  "@ LINEPROF_NATIVE_CALL(L, ci, curr_func(L)->c.f);"
  AFTER "L->base = ci->base = ci->func + 1;")
foreach(place "traceexec(L, pc)" "switch (luaD_precall(L, ra, nresults))"
              "switch (luaD_precall(L, ra, LUA_MULTRET))")
  lineprof_wire(lvm.c "  base = L->base;" "@ LINEPROF_LOOK()" AFTER "${place}")
endforeach()

# Its loop has no macros for dispatching, so it is given those of 5.3.
lineprof_wire(lvm.c "const Instruction i = *pc++;" "Instruction i = *pc++;")
lineprof_wire(lvm.c "switch (GET_OPCODE(i))" "vmdispatch (GET_OPCODE(i))")
string(REGEX REPLACE "case (OP_[A-Z]+):" "vmcase(\\1)" text_lvm.c "${text_lvm.c}")
string(REPLACE "continue;" "vmbreak;" text_lvm.c "${text_lvm.c}")
