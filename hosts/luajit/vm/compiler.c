#include "vm/compiler.h"

#include <sys/time.h>

/* LuaJIT refuses any change inside a finalizer, though this one is harmless. */
void vm_switch_compiler(lua_State *state, bool on) {
  raw_global *global = RAW_THREAD(state)->global;
  uint8_t finalizing = global->hook_mask & RAW_FINALIZER_IS_RUNNING;
  global->hook_mask ^= finalizing;
  luaJIT_setmode(state, 0, on ? RAW_TURN_ON : RAW_TURN_OFF);
  global->hook_mask |= finalizing;
}

void vm_drop_traces(lua_State *state) {
  if (!(RAW_THREAD(state)->global->hook_mask & RAW_FINALIZER_IS_RUNNING)) {
    luaJIT_setmode(state, 0, RAW_FLUSH);
  }
}

/* Each mark takes a snapshot, which must not make a trace too long. */
enum { MARKED_SNAPSHOT_LIMIT = 32000 };

void vm_mark_lines(vm_global *global, vm_marks *marks) {
  if (raw_build.marking == 0) {
    return;
  }
  raw_marking *marking = raw_part(global, raw_build.marking);
  int32_t *limit = raw_part(global, raw_build.snapshot_limit);
  if (marking->mode != 'l') {
    marks->mode = marking->mode;
    marking->mode = 'l';
  }
  if (*limit != MARKED_SNAPSHOT_LIMIT) {
    marks->snapshot_limit = *limit;
    *limit = MARKED_SNAPSHOT_LIMIT;
  }
}

void vm_skip_marks(vm_global *global) {
  ((raw_marking *)raw_part(global, raw_build.marking))->mode = 0;
}

static bool is_own_profiler_running(void) {
  struct itimerval timer;
  return getitimer(ITIMER_PROF, &timer) == 0 &&
         (timer.it_interval.tv_sec != 0 || timer.it_interval.tv_usec != 0);
}

/* LuaJIT's own profiler may want the marks too, and removes them as it stops.
 */
void vm_unmark_lines(vm_global *global, const vm_marks *marks) {
  if (raw_build.marking == 0 || marks->snapshot_limit == 0) {
    return;
  }
  raw_marking *marking = raw_part(global, raw_build.marking);
  int32_t *limit = raw_part(global, raw_build.snapshot_limit);
  if (!is_own_profiler_running()) {
    marking->mode = 0;
  } else if (marks->mode != 0) {
    marking->mode = marks->mode;
  }
  if (*limit == MARKED_SNAPSHOT_LIMIT) {
    *limit = marks->snapshot_limit;
  }
}

/* ---- The parser -------------------------------------------------------- */

typedef struct raw_lexer {
  void *function;
  lua_State *thread;
  raw_value tokens[2];
  const char *next;
  const char *end; /* of the last piece that the reader gave */
  char rest_of_scanner[48];
  lua_Reader read;
  const char *const
      *reader_data; /* for a buffer, this starts with its address */
  int32_t lines[2];
  const raw_string *source;
} raw_lexer;

/*
 * lua_load keeps its lexer on the C stack, a few frames above the event's entry
 * and the parser's own.
 */
static bool find_lexer(const lua_State *thread, const raw_proto *proto,
                       raw_lexer *lexer) {
  enum { FARTHEST_WORD = 512, STEP = 64 };
  const uintptr_t *start =
      (uintptr_t *)(RAW_THREAD(thread)->entry & ~(uintptr_t)RAW_ENTRY_FLAGS);
  uintptr_t words[STEP + sizeof *lexer / sizeof *start];
  for (size_t index = 0; index < FARTHEST_WORD; index++) {
    if (index % STEP == 0 &&
        !lineprof_copy_memory(words, start + index, sizeof words)) {
      return false;
    }
    memcpy(lexer, &words[index % STEP], sizeof *lexer);
    if (lexer->source == proto->source && lexer->next == lexer->end &&
        lexer->lines[0] == proto->line_span) {
      return true;
    }
  }
  return false;
}

vm_text vm_locate_parsed_text(const lua_State *state, const vm_proto *proto) {
  enum { LONGEST_TEXT = 64 << 20 };
  raw_lexer lexer;
  const char *start = NULL;
  if (!find_lexer(state, (const raw_proto *)proto, &lexer) ||
      !lineprof_copy_memory(&start, lexer.reader_data, sizeof start) ||
      (uintptr_t)lexer.end - (uintptr_t)start > LONGEST_TEXT) {
    return (vm_text){0};
  }
  return (vm_text){start, (size_t)(lexer.end - start)};
}

bool vm_is_whole_chunk(const vm_proto *proto) {
  return ((const raw_proto *)proto)->first_line == 0;
}

lua_CFunction vm_redirect(lua_State *state, lua_CFunction replacement) {
  lua_CFunction original = lua_tocfunction(state, -1);
  raw_function *function = (raw_function *)lua_topointer(state, -1);
  if (original == NULL || function->number == RAW_C_FUNCTION) {
    return NULL;
  }
  function->address = replacement;
  return original;
}
