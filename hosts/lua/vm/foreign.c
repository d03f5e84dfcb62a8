#include "vm/foreign.h"

#include "vm/frames.h"
#include "vm/function.h"
#include "vm/version.h"

/* Of a chunk's name, which may be its whole text. */
enum { STAMPED_NAME_BYTES = 256 };

bool vm_may_be_thread(const void *head) {
  _Static_assert(sizeof(raw_object) <= VM_HEAD_BYTES, "raise VM_HEAD_BYTES");
  return ((const raw_object *)head)->type == RAW_THREAD_TYPE;
}

/* It points to its global_State, with which it shares one block. */
bool vm_resembles_main_thread(const vm_reader *reader, lua_State *address) {
  const intptr_t nearest = LUA_VERSION_NUM < 505 ? 128 : -2048;
  const intptr_t farthest = LUA_VERSION_NUM < 505 ? 512 : -1024;
  uintptr_t copy[8];
  const uintptr_t *words = vm_peek(reader, address, copy, sizeof copy);
  bool found = false;
  for (size_t index = 2; words && index < sizeof copy / sizeof *copy; index++) {
    intptr_t distance = (intptr_t)(words[index] - (uintptr_t)address);
    found |= distance >= nearest && distance <= farthest;
  }
  return found;
}

static bool has_registry(const vm_reader *reader, const raw_global *global) {
  raw_object copy;
  const raw_object *registry =
      global->registry.tag == RAW_TABLE
          ? vm_peek(reader, global->registry.as.table, &copy, sizeof copy)
          : NULL;
  return registry != NULL && registry->type == LUA_TTABLE;
}

/* Each version has this frame elsewhere, or marks it in its own way. */
static bool has_base_frame(const vm_reader *reader, const raw_thread *raw) {
#if LUA_VERSION_NUM == 501
  raw_frame copy;
  const raw_frame *base = vm_peek(reader, raw->frames, &copy, sizeof copy);
  uintptr_t used = (uintptr_t)raw->frame - (uintptr_t)raw->frames;
  return base != NULL && base->function == raw->stack &&
         used % sizeof *base == 0 &&
         (uintptr_t)raw->frame <= (uintptr_t)raw->frames_end;
#else
  (void)reader;
  return raw->base.function == raw->stack && raw->base.previous == NULL &&
         !raw_is_lua(&raw->base);
#endif
}

static bool is_main_thread(const raw_thread *raw, const raw_global *global,
                           const lua_State *address) {
#if LUA_VERSION_NUM == 501
  (void)raw;
  return (const void *)global->main == address;
#else
  /* It is the oldest object, so it ends their list. */
  (void)global;
  (void)address;
  return raw->next == NULL;
#endif
}

bool vm_recognise_thread(const vm_reader *reader, lua_State *address,
                         vm_thread_view *thread, bool *is_main) {
  raw_thread copy;
  const raw_thread *raw = vm_peek(reader, address, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_THREAD_TYPE || raw->frame == NULL ||
      raw->stack == NULL ||
      (uintptr_t)raw->stack >= (uintptr_t)raw->stack_end ||
      !has_base_frame(reader, raw)) {
    return false;
  }
  raw_global global_copy;
  const raw_global *global =
      vm_peek(reader, raw->global, &global_copy, sizeof global_copy);
  if (global == NULL || !has_registry(reader, global)) {
    return false;
  }
  *thread = raw_view_thread(raw, address);
  *is_main = is_main_thread(raw, global, address);
  return true;
}

bool vm_read_settled_top(const vm_reader *reader, vm_thread_view *thread,
                         vm_frame_view *frame) {
  if (vm_read_frame(reader, thread, thread->top, frame)) {
    return true;
  }
  raw_frame copy;
  const raw_frame *raw =
      vm_peek(reader, raw_frame_at(thread, thread->top), &copy, sizeof copy);
  if (raw == NULL) {
    return false;
  }
  /* In Lua 5.1 the thread's counter lags behind a return. */
  thread->top_counter = raw->next_instruction;
  return vm_read_frame(reader, thread, thread->top, frame) ||
         vm_read_frame(reader, thread,
                       raw_view_frame(thread, thread->top, raw).below, frame);
}

/* It leaves out what the collector and the making of closures change. */
static uint64_t stamp_outline(const raw_proto *raw) {
  const uintptr_t fields[] = {(uintptr_t)raw->instructions,
                              (uintptr_t)raw->constants,
                              (uintptr_t)raw->children,
                              (uintptr_t)raw->locals,
                              (uintptr_t)raw->source,
                              (uintptr_t)raw->first_line,
                              (uintptr_t)raw->last_line,
                              (uintptr_t)raw->constant_count,
                              (uintptr_t)raw->instruction_count,
                              (uintptr_t)raw->child_count};
  return lineprof_hash(0, fields, sizeof fields) | 1;
}

uint64_t vm_stamp_outline(const vm_reader *reader, const vm_proto *proto) {
  raw_proto copy;
  const raw_proto *raw = vm_peek(reader, proto, &copy, sizeof copy);
  return raw != NULL && raw->type == RAW_PROTO_TYPE ? stamp_outline(raw) : 0;
}

static bool fold(vm_reader *reader, const void *address, int64_t count,
                 size_t size, uint64_t *hash) {
  const void *bytes = vm_fetch(reader, address, count, size);
  if (bytes != NULL) {
    *hash = lineprof_hash(*hash, bytes, (size_t)count * size);
  }
  return bytes != NULL;
}

static bool fold_lines(vm_reader *reader, const raw_proto *raw,
                       uint64_t *hash) {
#if VM_IS_CLASSIC
  return fold(reader, raw->lines, raw->line_count, sizeof(int), hash);
#else
  return fold(reader, raw->line_steps, raw->line_step_count, 1, hash);
#endif
}

uint64_t vm_stamp_content(vm_reader *reader, const vm_proto *proto) {
  raw_proto copy;
  const raw_proto *raw = vm_peek(reader, proto, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_PROTO_TYPE) {
    return 0;
  }
  vm_text name = vm_locate_string(reader, (const vm_string *)raw->source);
  size_t size = name.size < STAMPED_NAME_BYTES ? name.size : STAMPED_NAME_BYTES;
  uint64_t hash = stamp_outline(raw) + name.size;
  bool read = fold(reader, name.bytes, (int64_t)size, 1, &hash) &&
              fold(reader, raw->instructions, raw->instruction_count,
                   sizeof(uint32_t), &hash) &&
              fold(reader, raw->constants, raw->constant_count,
                   sizeof(raw_value), &hash) &&
              fold_lines(reader, raw, &hash);
  return read ? hash | 1 : 0;
}
