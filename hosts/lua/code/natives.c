/*
 * A name is needed in the middle of a call, where the API could move the stack
 * or raise an error. So the program's tables are read directly.
 */
#include "code/natives.h"

#include "code/names.h"
#include "code/scratch.h"

#include <dlfcn.h>
#include <lauxlib.h>
#include <string.h>

/* A larger table is data, and not a module. */
enum { LARGEST_TABLE_LOG = 13 };

/* Among a function's names, the lowest rank wins, and then the shortest. */
typedef enum rank { IN_MODULE, NESTED, IN_METATABLE, GLOBAL, UNNAMED } rank;

static const char list_standard_functions[] =
    "local names = {}\n"
    "local function add(prefix, functions)\n"
    "  for key, value in next, functions do\n"
    "    local name, known = prefix .. key, names[value]\n"
    "    if type(value) == 'function' and (not known or #name < #known) then\n"
    "      names[value] = name\n"
    "    end\n"
    "  end\n"
    "end\n"
    "add('file:', getmetatable(io.stdin))\n"
    "add('file:', getmetatable(io.stdin).__index)\n"
    "add('string.', getmetatable(''))\n"
    "for name, functions in next, package.loaded do\n"
    "  add(name == '_G' and '' or name .. '.', functions)\n"
    "end\n"
    "names[getmetatable(io.stdin).__gc] = 'file:__close'\n"
    "names[ipairs{}] = 'ipairs iterator'\n"
    "names[string.gmatch('', '')] = 'string.gmatch iterator'\n"
    "names[utf8.codes''] = 'utf8.codes iterator'\n"
    "names[utf8.codes('', true)] = 'utf8.codes iterator (lax)'\n"
    "names[io.stdin:lines()] = 'io.lines iterator'\n"
    "names[coroutine.wrap(next)] = 'coroutine.wrap function'\n"
    "for index, searcher in ipairs(package.searchers) do\n"
    "  names[searcher] = 'package.searchers[' .. index .. ']'\n"
    "end\n"
    "return names";

void lp_natives_declare(lp_natives *natives, lua_CFunction function,
                        const char *name) {
  lp_map_put(&natives->standard, (uintptr_t)function, 0, (void *)name);
}

bool lp_natives_start(lp_natives *natives, lineprof_recorder *recorder,
                      lua_State *scratch) {
  lp_map_start(&natives->rows, recorder);
  lp_map_start(&natives->standard, recorder);
  if (!lp_scratch_run(scratch, list_standard_functions)) {
    return false;
  }
  /* The table stays on the stack, which keeps the names alive. */
  for (lua_pushnil(scratch); lua_next(scratch, -2); lua_pop(scratch, 1)) {
    lua_CFunction function = lua_tocfunction(scratch, -2);
    const char *name = lua_tostring(scratch, -1);
    lp_natives_declare(natives, function, name);
    if (strcmp(name, "debug.gethook") == 0) {
      natives->get_hook = function;
    } else if (strcmp(name, "debug.sethook") == 0) {
      natives->set_hook = function;
    }
  }
  return true;
}

void lp_natives_free(lp_natives *natives) {
  lp_map_clear(&natives->rows);
  lp_map_clear(&natives->standard);
}

typedef struct search {
  lua_CFunction wanted;
  rank rank;
  char name[LP_NAME_SIZE];
} search;

/* Steps through the fields that have a string key and a value. */
static const vm_node *next_field(const vm_table *table, const vm_node *node) {
  if (table->log_node_count > LARGEST_TABLE_LOG) {
    return NULL;
  }
  const vm_node *end = table->nodes + ((size_t)1 << table->log_node_count);
  for (node = node != NULL ? node + 1 : table->nodes; node < end; node++) {
    if ((node->value_tag & 0x0f) != LUA_TNIL &&
        vm_as_string(node->key_tag, node->key) != NULL) {
      return node;
    }
  }
  return NULL;
}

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

static void search_table(search *best, const vm_table *table, rank kind,
                         const char *prefix, const char *separator) {
  for (const vm_node *node = NULL; (node = next_field(table, node));) {
    if (vm_as_native(node->value_tag, node->value) == best->wanted) {
      offer(best, kind, prefix, separator, node->key.string->bytes);
    }
  }
}

static void search_module(search *best, const char *name,
                          const vm_table *module) {
  bool global = strcmp(name, LUA_GNAME) == 0;
  search_table(best, module, global ? GLOBAL : IN_MODULE, global ? "" : name,
               global ? "" : ".");
  for (const vm_node *node = NULL; (node = next_field(module, node));) {
    const char *key = node->key.string->bytes;
    if (node->value_tag == VM_TABLE && strcmp(key, LUA_GNAME) != 0 &&
        strcmp(name, "package") != 0 && best->rank >= NESTED) {
      char prefix[LP_NAME_SIZE];
      snprintf(prefix, sizeof prefix, "%s%s%s", global ? "" : name,
               global ? "" : ".", key);
      search_table(best, node->value.table, NESTED, prefix, ".");
    }
  }
}

static void search_modules(search *best, const vm_table *loaded) {
  search_table(best, loaded, IN_MODULE, "", "");
  for (const vm_node *node = NULL; (node = next_field(loaded, node));) {
    if (node->value_tag == VM_TABLE) {
      search_module(best, node->key.string->bytes, node->value.table);
    }
  }
}

static void search_metatable(search *best, const char *name,
                             const vm_table *metatable) {
  search_table(best, metatable, IN_METATABLE, name, ":");
  for (const vm_node *node = NULL; (node = next_field(metatable, node));) {
    if (node->value_tag == VM_TABLE &&
        strcmp(node->key.string->bytes, "__index") == 0) {
      search_table(best, node->value.table, IN_METATABLE, name, ":");
    }
  }
}

static void search_registry(search *best, const vm_table *registry) {
  for (const vm_node *node = NULL; (node = next_field(registry, node));) {
    const char *key = node->key.string->bytes;
    if (node->value_tag != VM_TABLE) {
      continue;
    }
    if (strcmp(key, LUA_LOADED_TABLE) == 0) {
      search_modules(best, node->value.table);
    } else {
      search_metatable(best, key, node->value.table);
    }
  }
}

static bool is_error_handler(const vm_thread *thread, lua_CFunction function) {
  const char *stack = (const char *)thread->stack;
  /* Resetting a thread can shrink its stack and leave the offset behind. */
  if (thread->handler <= 0 ||
      thread->handler >= (const char *)thread->stack_end - stack) {
    return false;
  }
  const vm_value *slot = (const void *)(stack + thread->handler);
  return vm_as_native(slot->tag, slot->as) == function;
}

/* With no name in any table: its symbol, or what its caller calls it. */
static void name_by_origin(search *best, vm_thread *thread,
                           const vm_frame *frame) {
  Dl_info origin = {0};
  void *address = NULL;
  memcpy(&address, &best->wanted, sizeof address);
  if (dladdr(address, &origin) && origin.dli_saddr == address) {
    offer(best, GLOBAL, "", "", origin.dli_sname);
    return;
  }
  const char *path = origin.dli_fname != NULL ? origin.dli_fname : "?";
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  lua_Debug call = {.i_ci = (struct CallInfo *)frame};
  /* Lua would name an error handler after the operation that failed. */
  if (is_error_handler(thread, best->wanted)) {
    call.name = "error handler";
  } else {
    lua_getinfo(vm_state_of(thread), "n", &call);
  }
  if (call.name != NULL && strcmp(call.name, "?") != 0) {
    snprintf(best->name, sizeof best->name, "%.80s (%.60s)", call.name, file);
  } else {
    snprintf(best->name, sizeof best->name, "%.60s+%#zx", file,
             (size_t)((uintptr_t)address - (uintptr_t)origin.dli_fbase));
  }
}

lineprof_function *lp_natives_add(lp_natives *natives, vm_thread *thread,
                                  const vm_frame *frame) {
  search best = {.wanted = vm_frame_native(frame), .rank = UNNAMED};
  uintptr_t key = (uintptr_t)best.wanted;
  const char *name = lp_map_get(&natives->standard, key, 0);
  /* Beside a running VM its tables may move, so that name is provisional. */
  bool can_search = !lineprof_on_timer_thread();
  if (name == NULL && can_search) {
    search_registry(&best, thread->global->registry.as.table);
  }
  if (name == NULL && best.rank == UNNAMED) {
    name_by_origin(&best, thread, frame);
  }
  lineprof_function *row =
      lineprof_add_native(natives->rows.recorder, key, name ? name : best.name);
  if (can_search) {
    lp_map_put(&natives->rows, key, 0, row);
  }
  return row;
}
