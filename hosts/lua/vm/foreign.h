/*
 * What a reader in another process needs besides. No Lua has told it where the
 * threads are, or when a function was freed, and it may catch the VM anywhere.
 */
#ifndef LINEPROF_LUA_VM_FOREIGN_H
#define LINEPROF_LUA_VM_FOREIGN_H

#include "vm/stack.h"

/* A first test of an object, from its first VM_HEAD_BYTES. */
enum { VM_HEAD_BYTES = 16 };
bool vm_may_be_thread(const void *head);

/* Whether it is a main thread as any build of this version might have it. */
bool vm_resembles_main_thread(const vm_reader *reader, lua_State *address);

/* Fails unless `address` is a thread of this version, and not of another. */
bool vm_recognise_thread(const vm_reader *reader, lua_State *address,
                         vm_thread_view *thread, bool *is_main);

/* Gives the caller of a frame that Lua is still pushing, or already popping. */
bool vm_read_settled_top(const vm_reader *reader, vm_thread_view *thread,
                         vm_frame_view *frame);

/*
 * These tell a function from an earlier one at its address, and are 0 if it
 * cannot be read. The first is cheap, and sees only sizes and addresses.
 */
uint64_t vm_stamp_outline(const vm_reader *reader, const vm_proto *proto);
uint64_t vm_stamp_content(vm_reader *reader, const vm_proto *proto);

#endif
