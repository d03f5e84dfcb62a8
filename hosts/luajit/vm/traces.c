/*
 * In line mode, the compiler puts a mark before each line of a trace: a test of
 * one flag in the machine code, and then a snapshot of the calls that have been
 * inlined there. So counting the marks before an address gives its line and its
 * callers, and the trace need not stop.
 */
#include "vm/traces.h"

/* What the interpreter saves before it jumps to a trace. */
enum { SAVED_BYTES = 16 };

static bool read_into(const vm_cursor *cursor, const void *address, void *to,
                      size_t size) {
  const void *bytes = vm_peek(cursor->reader, address, to, size);
  return bytes != NULL && memmove(to, bytes, size);
}

static bool read_trace(const vm_cursor *cursor, unsigned number,
                       raw_trace *trace) {
  raw_trace_list list;
  const raw_trace *address = NULL;
  return read_into(
             cursor,
             raw_part((vm_global *)cursor->state.global, raw_build.trace_list),
             &list, sizeof list) &&
         number < list.size &&
         read_into(cursor, list.traces + number, &address, sizeof(void *)) &&
         read_into(cursor, address, trace, sizeof *trace) &&
         trace->type == RAW_TRACE && trace->snapshot_count > 0;
}

static raw_extent extent_of(const raw_trace *trace) {
  return (raw_extent){trace->code, trace->code_size, trace->stack_bytes};
}

void vm_note_trace(vm_extents *extents, const vm_global *global,
                   unsigned number) {
  const raw_trace_list *list = raw_part(global, raw_build.trace_list);
  if (number >= list->size || number >= VM_MOST_TRACES ||
      list->traces[number] == NULL) {
    return;
  }
  for (; extents->count <= number; extents->count++) {
    extents->by_number[extents->count] = (raw_extent){0};
  }
  extents->by_number[number] = extent_of(list->traces[number]);
}

/* ---- Finding the trace ------------------------------------------------- */

/* A trace keeps its stack pointer still, so its return address has one place.
 */
static bool find_offset(const vm_cursor *cursor, raw_extent extent,
                        uintptr_t address, uintptr_t stack_pointer,
                        uintptr_t *offset) {
  *offset = address - extent.code;
  if (*offset < extent.code_size) {
    return true;
  }
  uintptr_t slot = (cursor->state.entry & ~(uintptr_t)RAW_ENTRY_FLAGS) -
                   SAVED_BYTES - extent.stack_bytes - sizeof address;
  if (slot < stack_pointer ||
      !read_into(cursor, (void *)slot, &address, sizeof address)) {
    return false;
  }
  *offset = address - 1 - extent.code;
  return *offset < extent.code_size;
}

static raw_snapshot read_snapshot(const vm_cursor *cursor,
                                  const raw_trace *trace, uint32_t index) {
  raw_snapshot snapshot = {0};
  read_into(cursor, trace->snapshots + index, &snapshot, sizeof snapshot);
  return snapshot;
}

static bool try_trace(const vm_cursor *cursor, unsigned number,
                      uintptr_t address, uintptr_t stack_pointer,
                      raw_spot *spot) {
  return read_trace(cursor, number, &spot->trace) &&
         find_offset(cursor, extent_of(&spot->trace), address, stack_pointer,
                     &spot->offset);
}

bool raw_find_spot(const vm_cursor *cursor, const vm_extents *extents,
                   int number, uintptr_t address, uintptr_t stack_pointer,
                   raw_spot *spot) {
  if (number >= 0 &&
      try_trace(cursor, (unsigned)number, address, stack_pointer, spot)) {
    return true;
  }
  for (unsigned other = 0; extents && other < extents->count; other++) {
    uintptr_t offset = 0;
    if (find_offset(cursor, extents->by_number[other], address, stack_pointer,
                    &offset) &&
        try_trace(cursor, other, address, stack_pointer, spot)) {
      return true;
    }
  }
  return false;
}

bool raw_take_spot(const vm_cursor *cursor, raw_exit exit, raw_spot *spot) {
  if (!read_trace(cursor, exit.trace, &spot->trace) ||
      exit.snapshot >= spot->trace.snapshot_count) {
    return false;
  }
  spot->offset = read_snapshot(cursor, &spot->trace, exit.snapshot).code_start;
  return true;
}

/* ---- Finding the line -------------------------------------------------- */

static int opcode_at(const vm_cursor *cursor, const raw_trace *trace,
                     uint32_t reference) {
  raw_operation operation = {.opcode = RAW_IR_NOTHING};
  if (reference < trace->operation_end) {
    read_into(cursor, trace->operations + reference, &operation,
              sizeof operation);
  }
  return operation.opcode;
}

/* The instruction that the interpreter would run next, and its frame. */
typedef struct resumption {
  const uint32_t *instruction;
  size_t base;
} resumption;

static resumption resumption_of(const vm_cursor *cursor, const raw_trace *trace,
                                raw_snapshot snapshot) {
  uint64_t word = 0;
  read_into(cursor, trace->map + snapshot.map_start + snapshot.entry_count,
            &word, sizeof word);
  return (resumption){(const uint32_t *)(word >> 8), word & 0xff};
}

/* Whether these are the two ways on from the test just before the first. */
static bool are_outcomes(const vm_cursor *cursor, const uint32_t *next,
                         const uint32_t *target) {
  uint32_t code[2];
  return read_into(cursor, (void *)((uintptr_t)next - sizeof code), code,
                   sizeof code) &&
         raw_opcode(code[0]) <= RAW_ISF && raw_opcode(code[1]) == RAW_JMP &&
         next - 1 + raw_jump(code[1]) == target;
}

/*
 * A test's snapshot names the branch that was not taken, which may never run,
 * and the next names the other. This returns such a test, or NULL.
 */
static const uint32_t *find_test(const vm_cursor *cursor, const uint32_t *one,
                                 const uint32_t *other) {
  return are_outcomes(cursor, one, other)   ? one - 2
         : are_outcomes(cursor, other, one) ? other - 2
                                            : NULL;
}

/* Returns the operation after the last mark that lies before the spot. */
static uint32_t find_mark(const vm_cursor *cursor, const raw_spot *spot) {
  enum { PIECE = 256 };
  const raw_trace *trace = &spot->trace;
  uint8_t code[PIECE + RAW_MARK_SIZE];
  uint32_t count = 0;
  for (uintptr_t start = 0; start + RAW_MARK_SIZE < spot->offset;
       start += PIECE) {
    size_t size = spot->offset - start;
    size = size < sizeof code ? size : sizeof code;
    bool is_read = read_into(cursor, (void *)(trace->code + start), code, size);
    for (size_t at = 0; is_read && at + RAW_MARK_SIZE < size; at++) {
      count += raw_is_mark(code + at);
    }
  }
  uint32_t reference = RAW_IR_FIRST;
  for (; count > 0 && reference < trace->operation_end; reference++) {
    count -= opcode_at(cursor, trace, reference) == RAW_IR_LINE_MARK;
  }
  return reference;
}

/* Returns the index of the first snapshot from there on, or their number. */
static uint32_t find_snapshot(const vm_cursor *cursor, const raw_trace *trace,
                              uint32_t reference) {
  uint32_t index = 0;
  while (index < trace->snapshot_count &&
         read_snapshot(cursor, trace, index).operation < reference) {
    index++;
  }
  return index;
}

static bool are_alike(const vm_cursor *cursor, const raw_trace *trace,
                      uint32_t index, uint32_t other_index) {
  resumption one =
      resumption_of(cursor, trace, read_snapshot(cursor, trace, index));
  resumption other =
      resumption_of(cursor, trace, read_snapshot(cursor, trace, other_index));
  return one.instruction == other.instruction && one.base == other.base;
}

/*
 * A loop's body is compiled twice, and the second copy keeps only the snapshots
 * that an exit needs. This finds the one in the first copy that a snapshot was
 * made from, since there each line still starts with one.
 */
static uint32_t find_original(const vm_cursor *cursor, const raw_trace *trace,
                              uint32_t index) {
  uint32_t count = trace->snapshot_count;
  uint32_t loop = 1;
  while (
      loop < count &&
      opcode_at(cursor, trace, read_snapshot(cursor, trace, loop).operation) !=
          RAW_IR_LOOP) {
    loop++;
  }
  if (index <= loop || index == count) {
    return index < loop ? index : loop - 1;
  }
  uint32_t original = 0;
  for (uint32_t copy = loop + 1; copy <= index; copy++) {
    do {
      original++;
    } while (original < loop && !are_alike(cursor, trace, original, copy));
  }
  return original < loop ? original : loop - 1;
}

/*
 * Goes back to the snapshot that starts the line. If that is a test's, and the
 * test cannot be found, its one instruction goes to the line before.
 */
static resumption find_line(const vm_cursor *cursor, const raw_trace *trace,
                            uint32_t index, raw_snapshot *snapshot) {
  for (;; index--) {
    *snapshot = read_snapshot(cursor, trace, index);
    resumption found = resumption_of(cursor, trace, *snapshot);
    if (index == 0) {
      return found;
    }
    if (opcode_at(cursor, trace, snapshot->operation - 1U) !=
        RAW_IR_LINE_MARK) {
      continue;
    }
    raw_snapshot next = read_snapshot(cursor, trace, index + 1);
    if (index + 1 == trace->snapshot_count ||
        opcode_at(cursor, trace, next.operation - 1U) >
            RAW_IR_LAST_COMPARISON) {
      return found;
    }
    const uint32_t *test =
        find_test(cursor, found.instruction,
                  resumption_of(cursor, trace, next).instruction);
    if (test != NULL || next.operation > snapshot->operation + 1) {
      return (resumption){test ? test : found.instruction, found.base};
    }
  }
}

/* ---- The frames -------------------------------------------------------- */

/* Links and most functions are constants. Anything else reads as 0. */
static raw_value constant_at(const vm_cursor *cursor, const raw_trace *trace,
                             uint32_t reference) {
  struct {
    raw_operation operation;
    raw_value value;
  } constant;
  if (reference >= RAW_IR_FIRST ||
      !read_into(cursor, trace->operations + reference, &constant,
                 sizeof constant)) {
    return 0;
  }
  if (constant.operation.opcode == RAW_IR_OBJECT) {
    return raw_value_of(constant.operation.type & 0x1fU,
                        (void *)constant.value);
  }
  return constant.operation.opcode == RAW_IR_NUMBER ? constant.value : 0;
}

static bool fill_overlay(const vm_cursor *cursor, raw_spot *spot,
                         raw_snapshot snapshot, size_t count) {
  enum { FIRST_LINK = 1 };
  raw_overlay *overlay = &spot->overlay;
  uint32_t entries[UINT8_MAX];
  overlay->count = count;
  overlay->trace = &spot->trace;
  if (count > sizeof overlay->values / sizeof(raw_value) ||
      !read_into(cursor, overlay->start, overlay->values,
                 RAW_FRAME_SLOTS * sizeof(raw_value)) ||
      !read_into(cursor, spot->trace.map + snapshot.map_start, entries,
                 snapshot.entry_count * sizeof *entries)) {
    return false;
  }
  memset(overlay->values + RAW_FRAME_SLOTS, 0,
         (count - RAW_FRAME_SLOTS) * sizeof(raw_value));
  for (size_t index = 0; index < snapshot.entry_count; index++) {
    size_t slot = entries[index] >> 24;
    raw_value value =
        constant_at(cursor, &spot->trace, entries[index] & 0xffff);
    if (slot < count && slot != FIRST_LINK && (slot > 0 || value != 0)) {
      overlay->values[slot] = value;
    }
  }
  return true;
}

bool raw_enter_spot(vm_cursor *cursor, raw_spot *spot,
                    const raw_value *trace_base) {
  raw_snapshot snapshot;
  const raw_trace *trace = &spot->trace;
  uint32_t index = find_snapshot(cursor, trace, find_mark(cursor, spot));
  resumption line =
      find_line(cursor, trace, find_original(cursor, trace, index), &snapshot);
  spot->overlay.start = trace_base - RAW_FRAME_SLOTS;
  cursor->overlay = &spot->overlay;
  if (line.instruction != NULL &&
      fill_overlay(cursor, spot, snapshot, line.base + RAW_FRAME_SLOTS) &&
      raw_move_to(cursor, trace_base + line.base, line.instruction + 1)) {
    return true;
  }
  cursor->overlay = NULL;
  return false;
}
