/* The settings of a state's compiler. All of this is for the VM's thread. */
#ifndef LINEPROF_LUAJIT_VM_COMPILER_H
#define LINEPROF_LUAJIT_VM_COMPILER_H

#include "vm/live.h"

static inline bool vm_compiler_is_on(const lua_State *state) {
  return RAW_THREAD(state)->global->dispatch_mode & RAW_COMPILER_IS_ON;
}

/* These two raise no error. The second does nothing inside a finalizer. */
void vm_switch_compiler(lua_State *state, bool on);
void vm_drop_traces(lua_State *state);

/* What the program had chosen. It starts as zeroes. */
typedef struct vm_marks {
  int32_t mode;
  int32_t snapshot_limit;
} vm_marks;

/*
 * Has traces mark where each line starts, as LuaJIT's own profiler does. The
 * program can undo that, so say it again as each trace starts.
 */
void vm_mark_lines(vm_global *global, vm_marks *marks);
/* The trace that is starting gets none after all. */
void vm_skip_marks(vm_global *global);
void vm_unmark_lines(vm_global *global, const vm_marks *marks);

/* Makes the VM look again for the handlers of its events. */
static inline void vm_renew_events(lua_State *state) {
  RAW_THREAD(state)->global->event_mask = UINT8_MAX;
}

/*
 * While the parser reports a whole chunk: the text that it may have been given
 * in one piece, which only a checked copy may read; or none.
 */
vm_text vm_locate_parsed_text(const lua_State *state, const vm_proto *proto);

bool vm_is_whole_chunk(const vm_proto *proto);

/*
 * Has every reference to the built-in function on top of the stack lead to
 * `replacement`, and returns what it led to; or NULL for any other value.
 */
lua_CFunction vm_redirect(lua_State *state, lua_CFunction replacement);

#endif
