/*
 * A name is needed in the middle of a call, where the API could move the stack
 * or raise an error. So the program's tables are read directly.
 */
#include "code/aliases.h"

#include <string.h>

/* Among a function's names, the lowest rank wins, and then the shortest. */
typedef enum rank { IN_MODULE, NESTED, IN_METATABLE, GLOBAL, UNNAMED } rank;

typedef struct search {
  vm_reader *reader;
  lua_CFunction wanted;
  rank rank;
  char name[LP_NAME_SIZE];
} search;

static void offer(search *best, rank kind, const char *prefix,
                  const char *separator, const char *key) {
  char name[LP_NAME_SIZE];
  if (snprintf(name, sizeof name, "%s%s%s", prefix, separator, key) < 0) {
    return;
  }
  long longer = (long)strlen(name) - (long)strlen(best->name);
  long worse = kind != best->rank ? (long)kind - (long)best->rank
               : longer != 0      ? longer
                                  : strcmp(name, best->name);
  if (worse < 0) {
    best->rank = kind;
    memcpy(best->name, name, sizeof name);
  }
}

static const char *key_of(const search *best, const vm_field *field) {
  vm_text key = vm_read_string(best->reader, field->key);
  return key.bytes != NULL ? key.bytes : "?";
}

static void search_table(search *best, const vm_table *table, rank kind,
                         const char *prefix, const char *separator) {
  vm_fields fields = vm_list_fields(best->reader, table);
  for (vm_field field; vm_next_field(best->reader, &fields, &field);) {
    if (field.native == best->wanted) {
      offer(best, kind, prefix, separator, key_of(best, &field));
    }
  }
}

/* Steps to the next field that holds a table, and returns its key or NULL. */
static const char *next_table(const search *best, vm_fields *fields,
                              const vm_table **table) {
  for (vm_field field; vm_next_field(best->reader, fields, &field);) {
    if ((*table = field.table) != NULL) {
      return key_of(best, &field);
    }
  }
  return NULL;
}

static void search_module(search *best, const char *name,
                          const vm_table *module) {
  bool global = strcmp(name, "_G") == 0;
  const char *dot = global ? "" : ".";
  name = global ? "" : name;
  search_table(best, module, global ? GLOBAL : IN_MODULE, name, dot);
  vm_fields fields = vm_list_fields(best->reader, module);
  const vm_table *inner = NULL;
  for (const char *key; strcmp(name, "package") != 0 && best->rank >= NESTED &&
                        (key = next_table(best, &fields, &inner));) {
    if (strcmp(key, "_G") != 0) {
      char prefix[LP_NAME_SIZE];
      snprintf(prefix, sizeof prefix, "%s%s%s", name, dot, key);
      search_table(best, inner, NESTED, prefix, ".");
    }
  }
}

static const vm_table *find_table(const search *best, const vm_table *table,
                                  const char *wanted) {
  vm_fields fields = vm_list_fields(best->reader, table);
  const vm_table *inner = NULL;
  for (const char *key; (key = next_table(best, &fields, &inner));) {
    if (strcmp(key, wanted) == 0) {
      return inner;
    }
  }
  return NULL;
}

/* Neovim's own modules, such as vim.shared, return its global table. */
static void search_modules(search *best, const vm_table *loaded) {
  const vm_table *editor =
      find_table(best, find_table(best, loaded, "_G"), "vim");
  search_table(best, loaded, IN_MODULE, "", "");
  vm_fields fields = vm_list_fields(best->reader, loaded);
  const vm_table *module = NULL;
  for (const char *key; (key = next_table(best, &fields, &module));) {
    if (module != editor) {
      search_module(best, key, module);
    }
  }
  search_module(best, "vim", editor);
}

static void search_metatable(search *best, const char *name,
                             const vm_table *metatable) {
  search_table(best, metatable, IN_METATABLE, name, ":");
  vm_fields fields = vm_list_fields(best->reader, metatable);
  const vm_table *inner = NULL;
  for (const char *key; (key = next_table(best, &fields, &inner));) {
    if (strcmp(key, "__index") == 0) {
      search_table(best, inner, IN_METATABLE, name, ":");
    }
  }
}

static void search_registry(search *best, const vm_table *registry) {
  vm_fields fields = vm_list_fields(best->reader, registry);
  const vm_table *table = NULL;
  for (const char *key; (key = next_table(best, &fields, &table));) {
    if (strcmp(key, "_LOADED") == 0) {
      search_modules(best, table);
    } else {
      search_metatable(best, key, table);
    }
  }
}

/* What the frame's caller calls it, or "". */
static const char *name_by_call(vm_reader *reader, const vm_thread_view *thread,
                                vm_frame_view frame) {
  vm_function caller;
  /* Its caller is the operation that failed. */
  if (vm_read_error_handler(reader, thread) == frame.native) {
    return "error handler";
  }
  if (!vm_read_below(reader, thread, &frame)) {
    return "";
  }
  if (frame.runs_finalizer) {
    return "__gc";
  }
  bool known = frame.proto != NULL &&
               vm_read_function(reader, frame.proto, &caller) &&
               frame.instruction < caller.size;
  return known ? lp_name_callee(&caller, frame.instruction) : "";
}

bool lp_alias_in_tables(vm_reader *reader, const vm_global *global,
                        lua_CFunction function,
                        char name[static LP_NAME_SIZE]) {
  search best = {.reader = reader, .wanted = function, .rank = UNNAMED};
  search_registry(&best, vm_read_registry(reader, global));
  memcpy(name, best.name, sizeof best.name);
  return best.rank != UNNAMED;
}

void lp_alias_by_call(vm_reader *reader, const vm_thread_view *thread,
                      const vm_frame_view *frame, const char *path,
                      uintptr_t base, char name[static LP_NAME_SIZE]) {
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *callee = name_by_call(reader, thread, *frame);
  if (*callee != '\0') {
    snprintf(name, LP_NAME_SIZE, "%.80s (%.60s)", callee, file);
  } else {
    snprintf(name, LP_NAME_SIZE, "%.60s+%#zx", file,
             (size_t)((uintptr_t)frame->native - base));
  }
}
