# Where the macros of wiring.h go in Lua 5.1 to 5.3. Each version has a few more.
include(vm/wire.cmake)
include(vm/${version}/wire.cmake)

lineprof_wire(lstate.h "\n};" " unsigned lineprof_epoch;@"
  AFTER "struct lua_State {")
lineprof_wire(lstate.c "L->hookmask = 0;" "@ L->lineprof_epoch = 0;")

# Calls
lineprof_wire(ldo.c "int luaD_precall (" "LINEPROF_INLINED @")
lineprof_wire(ldo.c "int luaD_poscall (" "LINEPROF_INLINED @")
if(NOT version STREQUAL 5.1) # A function that calls itself cannot be inlined.
  lineprof_wire_start(ldo.c "int luaD_precall" "again:;")
  lineprof_wire(ldo.c "return luaD_precall(L, func, nresults);" "goto again;")
endif()

# Calls from C, and errors
lineprof_wire_start(ldo.c "void luaD_call" "LINEPROF_ENTER(L);")
lineprof_wire(ldo.c "L->nCcalls--;" "@ LINEPROF_LEAVE(L, 0)" AFTER "luaD_call (")
lineprof_wire_start(ldo.c luaD_rawrunprotected "LINEPROF_BEFORE_JUMP(L);")
lineprof_wire(ldo.c "return lj.status;" "LINEPROF_AFTER_JUMP(L); @")

# The dispatch loop
lineprof_wire(lvm.c "\nvoid luaV_execute" "#include \"lineprof_loop.h\"@")
lineprof_wire_start(lvm.c luaV_execute
  "LINEPROF_LOCALS; unsigned lineprof_epoch = L->lineprof_epoch;")
lineprof_wire(lvm.c "k = cl->p->k;" "@ LINEPROF_NEW_FRAME()")
lineprof_wire(lvm.c "{x;};" "@ LINEPROF_LOOK()")
