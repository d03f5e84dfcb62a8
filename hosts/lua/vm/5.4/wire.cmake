# Where the macros of wiring.h go in Lua 5.4.4 to 5.4.8.

# Fields
lineprof_wire(lobject.h "} Proto;"
  "struct lineprof_counter *lineprof_counters; @")
lineprof_wire(lstate.h "} global_State;" "lineprof_wiring *lineprof; @")
lineprof_wire(lstate.h "#include \"lzio.h\"\n\n"
  "#include \"lzio.h\"\n#include \"vm/5.4/wiring.h\"\n")
lineprof_wire(lstate.c "g->mainthread = L;"
  "@ g->lineprof = (lineprof_wiring *)&lineprof_dormant;")
string(APPEND text_lstate.c
  "lineprof_wiring **lineprof_wiring_of (lua_State *L) "
  "{ return &LINEPROF_OF(L); }\n"
  "lineprof_counter **lineprof_counters_of (const void *p) "
  "{ return &((Proto *)p)->lineprof_counters; }\n")

# Opening a state
lineprof_wire(lstate.c "    L = NULL;\n  }" "@ else lineprof_wired_open(L);")
lineprof_wire(linit.c "#include \"lauxlib.h\"\n\n"
  "#include \"lauxlib.h\"\n#include \"vm/wiring.h\"\n")
lineprof_wire(linit.c "/* remove lib */\n  }" "@ lineprof_wired_libraries(L);")
lineprof_wire(lua.c "#include \"lualib.h\"\n\n"
  "#include \"lualib.h\"\n#include \"vm/wiring.h\"\n")
lineprof_wire(lua.c "int main (int argc, char **argv) {"
  "@ lineprof_wired_interpreter(NULL);")
lineprof_wire(lua.c "createargtable(L, argv, argc, script);"
  "@ lineprof_wired_interpreter(L);")

# Loading and freeing functions
lineprof_wire(lfunc.c "f->source = NULL;" "@ f->lineprof_counters = NULL;")
lineprof_wire(lfunc.c "void luaF_freeproto (lua_State *L, Proto *f) {"
  "@ LINEPROF_WHEN_ON(L, free_proto, f);")
lineprof_wire(lapi.c "status = luaD_protectedparser(L, &z, chunkname, mode);"
  "@ if (status == LUA_OK) { LINEPROF_WHEN_ON(L, load, L); }")

# Calls and returns
lineprof_wire(ldo.c "if (l_unlikely(L->hookmask & LUA_MASKCALL)) {"
  "LINEPROF_CALL(L, ci, f); @")
lineprof_wire(ldo.c "      return ci;\n    }\n    default: {"
  "      LINEPROF_CALL(L, ci, p->lineprof_counters); @")
lineprof_wire(ldo.c "checkstackGCp(L, fsize - delta, func);"
  "@ LINEPROF_TAIL_CALL(L, ci, p);")
lineprof_wire(ldo.c "int wanted = ci->nresults;" "@ LINEPROF_SETTLE(L);")
lineprof_wire(ldo.c "L->nCcalls += inc;" "LINEPROF_ENTER(L); @")
lineprof_wire(ldo.c "L->nCcalls -= inc;" "@ LINEPROF_LEAVE(L, 0)")
lineprof_wire(ldo.c "int oldsize = stacksize(L);" "LINEPROF_CHECK(L); @")

# Errors, resumes and yields
lineprof_wire(ldo.c "l_noret luaD_throw (lua_State *L, int errcode) {"
  "@ LINEPROF_CHECK(L);")
lineprof_wire(ldo.c "lj.status = LUA_OK;" "@ LINEPROF_ENTER(L);")
lineprof_wire(ldo.c "L->nCcalls = oldnCcalls;"
  "@ LINEPROF_LEAVE(L, lj.status != LUA_OK)")

# The collector
lineprof_wire(lgc.c "void luaC_step (lua_State *L) {"
  "static void plain_step (lua_State *L); @ if (gcrunning(G(L))) { LINEPROF_COLLECT(L, plain_step(L)); } else plain_step(L); } static void plain_step (lua_State *L) {")
lineprof_wire(lgc.c "void luaC_fullgc (lua_State *L, int isemergency) {"
  "static void plain_full (lua_State *L, int isemergency); @ LINEPROF_COLLECT(L, plain_full(L, isemergency)); } static void plain_full (lua_State *L, int isemergency) {")
lineprof_wire(lgc.c "g->gcstate = GCSatomic;"
  "@ if (g->lineprof->counting) g->lineprof->collections++;")

# The dispatch loop
lineprof_wire(lvm.c "#include \"ljumptab.h\"\n#endif\n"
  "#include \"lineprof_jumptab.h\"\n#endif\nLINEPROF_LOCALS;")
set(text_lineprof_jumptab.h "#include \"ljumptab.h\"
#define LINEPROF_IN_THE_LOOP\n#include \"vm/5.4/wiring.h\"\n")
lineprof_wire(lvm.c "  pc = ci->u.l.savedpc;" "@ LINEPROF_REFRESH()")
lineprof_wire(lvm.c "updatebase(ci);  /* correct stack */" "@ LINEPROF_TRAPPED()")
lineprof_wire(lvm.c "{ pc += GETARG_sJ(i) + e; updatetrap(ci);" "@ LINEPROF_JUMPED();")
lineprof_wire(lvm.c "{ Instruction ni = *pc;" "@ LINEPROF_TAKEN_AFTER_CALL()")
lineprof_wire(lvm.c "/* and control variable */\n            pc -=" "/* and control variable */\n            LINEPROF_TAKEN(); pc -=")
lineprof_wire(lvm.c "/* float loop */\n          pc -= GETARG_Bx(i);"
  "/* float loop */\n          { LINEPROF_TAKEN(); pc -= GETARG_Bx(i); }")
lineprof_wire(lvm.c "updatetrap(ci);  /* allows a signal to break the loop */"
  "@ LINEPROF_JUMPED();")
lineprof_wire(lvm.c "pc += GETARG_Bx(i) + 1;" "{ LINEPROF_TAKEN(); @ }")
lineprof_wire(lvm.c "halfProtect(luaF_newtbcupval(L, ra + 3));" "@ LINEPROF_TAKEN();")
lineprof_wire(lvm.c "/* continue loop? */" "@ LINEPROF_TAKEN_AFTER_CALL()")
lineprof_wire(lvm.c "ret:  /* return from a Lua function */" "@ LINEPROF_RETURNED();")
lineprof_wire(lvm.c "case OP_CLOSE: {  /* yielded closing variables */" "@ LINEPROF_REPEATED(L, ci)")
lineprof_wire(lvm.c "case OP_RETURN: {  /* yielded closing variables */" "@ LINEPROF_REPEATED(L, ci)")
