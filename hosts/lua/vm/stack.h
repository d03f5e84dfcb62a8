/* A thread and its frames. All of this is safe in a signal handler. */
#ifndef LINEPROF_LUA_VM_STACK_H
#define LINEPROF_LUA_VM_STACK_H

#include "vm/reader.h"
#include "vm/views.h"

/* Fails unless `address` is an intact thread of that state. */
bool vm_read_thread(const vm_reader *reader, const vm_global *global,
                    lua_State *address, vm_thread_view *thread);

/* Fails if the frame is not whole, as while Lua moves the stack. */
bool vm_read_frame(const vm_reader *reader, const vm_thread_view *thread,
                   const vm_frame *id, vm_frame_view *frame);

/* Replaces a frame with the one under it. Each step goes down the stack. */
bool vm_read_below(const vm_reader *reader, const vm_thread_view *thread,
                   vm_frame_view *frame);

/* The C function that handles the thread's errors, or NULL. */
lua_CFunction vm_read_error_handler(const vm_reader *reader,
                                    const vm_thread_view *thread);

/* Whether a saved counter points into the function's code. */
bool vm_holds_counter(const vm_reader *reader, const vm_proto *proto,
                      const void *saved_counter);

#endif
