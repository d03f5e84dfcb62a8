# Where the macros of wiring.h go in Lua 5.4 and 5.5.
include(vm/wire.cmake)

lineprof_wire(lua.c "createargtable(L, argv, argc, script);"
  "@ lineprof_wired_interpreter(L);")
lineprof_wire_collector(luaC_step "lua_State *L" L "gcrunning(G(L))")
lineprof_wire_collector(luaC_fullgc "lua_State *L, int isemergency"
  "L, isemergency" 1)
lineprof_wire(lmem.c "return newblock;" "LINEPROF_ALLOCATED(g, nsize, osize); @"
  AFTER "void *luaM_realloc_ (")
lineprof_wire(lmem.c "return newblock;" "LINEPROF_ALLOCATED(g, size, 0); @"
  AFTER "void *luaM_malloc_ (")

# Calls
lineprof_wire(ldo.c "CallInfo *luaD_precall (" "LINEPROF_INLINED @")
lineprof_wire(ldo.c "int luaD_pretailcall (" "LINEPROF_INLINED @")
lineprof_wire(ldo.c "if (l_unlikely(L->hookmask & LUA_MASKCALL)) {"
  "LINEPROF_CALL(L, ci->previous, f, 0); @")
lineprof_wire(ldo.c "return ci;"
  "LINEPROF_CALL(L, ci->previous, p->lineprof_counters, 0); @"
  AFTER "luaD_precall (")
lineprof_wire(ldo.c "fsize - delta, func);" "@ LINEPROF_TAIL_CALL(L, ci, p);")
lineprof_wire(ldo.c "L->nCcalls += inc;" "LINEPROF_ENTER(L); @")
lineprof_wire(ldo.c "L->nCcalls -= inc;" "@ LINEPROF_LEAVE(L, 0)")
lineprof_wire_start(ldo.c luaD_reallocstack "LINEPROF_CHECK(L);")

# The dispatch loop
lineprof_wire(lvm.c "#include \"ljumptab.h\"\n#endif\n"
  "#include \"lineprof_loop.h\"\n#endif\nLINEPROF_LOCALS;")
lineprof_wire(lvm.c "  pc = ci->u.l.savedpc;" "@ LINEPROF_REFRESH()")
lineprof_wire(lvm.c "updatebase(ci);" "@ LINEPROF_TRAPPED()"
  AFTER "#define vmfetch()")
lineprof_wire(lvm.c " ret:" "@ LINEPROF_RETURNED();")

# Jumps
set(back "pc -= GETARG_Bx(i);")
lineprof_wire(lvm.c "{ pc += GETARG_sJ(i) + e; updatetrap(ci);"
  "@ LINEPROF_JUMPED();")
lineprof_wire(lvm.c "{ Instruction ni = *pc;" "@ LINEPROF_TAKEN_AFTER_CALL()")
lineprof_wire(lvm.c "${back}" "LINEPROF_TAKEN(); @" AFTER "vmcase(OP_FORLOOP)")
lineprof_wire(lvm.c "${back}" "{ LINEPROF_TAKEN(); @ }" AFTER "if (floatforloop(")
lineprof_wire(lvm.c "updatetrap(ci);" "@ LINEPROF_JUMPED();"
  AFTER "if (floatforloop(")
lineprof_wire(lvm.c "pc += GETARG_Bx(i) + 1;" "{ LINEPROF_TAKEN(); @ }")
lineprof_wire(lvm.c "pc += GETARG_Bx(i);" "LINEPROF_TAKEN(); @")
lineprof_wire(lvm.c "${back}" "{ LINEPROF_TAKEN_AFTER_CALL() @ }"
  AFTER "vmcase(OP_TFORLOOP)")
lineprof_wire(lvm.c "case OP_CLOSE: {" "@ LINEPROF_REPEATED(L, ci)")
lineprof_wire(lvm.c "case OP_RETURN: {" "@ LINEPROF_REPEATED(L, ci)")
