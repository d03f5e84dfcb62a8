/*
 * A name is needed in the middle of a call, where the API could move the stack
 * or raise an error. So the program's tables are read directly.
 */
#include "code/natives.h"

#include "code/names.h"
#include "code/scratch.h"

#include <dlfcn.h>
#include <string.h>

/* Among a function's names, the lowest rank wins, and then the shortest. */
typedef enum rank { IN_MODULE, NESTED, IN_METATABLE, GLOBAL, UNNAMED } rank;

static const char list_standard_functions[] =
    "local names = {}\n"
    "string.gfind, math.mod = nil\n"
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
    "local file = getmetatable(io.stdin)\n"
    "names[file.__gc] = file.__close and 'file:__close' or 'file:__gc'\n"
    "names[ipairs{}] = 'ipairs iterator'\n"
    "names[string.gmatch('', '')] = 'string.gmatch iterator'\n"
    "if utf8 then\n"
    "  names[utf8.codes('', true)] = 'utf8.codes iterator (lax)'\n"
    "  names[utf8.codes''] = 'utf8.codes iterator'\n"
    "end\n"
    "names[io.stdin:lines()] = 'io.lines iterator'\n"
    "names[coroutine.wrap(add)] = 'coroutine.wrap function'\n"
    "local list = package.searchers and 'searchers' or 'loaders'\n"
    "for index, searcher in ipairs(package[list]) do\n"
    "  names[searcher] = 'package.' .. list .. '[' .. index .. ']'\n"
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
    lp_natives_declare(natives, lua_tocfunction(scratch, -2),
                       lua_tostring(scratch, -1));
  }
  return true;
}

void lp_natives_free(lp_natives *natives) {
  lp_map_clear(&natives->rows);
  lp_map_clear(&natives->standard);
}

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

static void search_modules(search *best, const vm_table *loaded) {
  search_table(best, loaded, IN_MODULE, "", "");
  vm_fields fields = vm_list_fields(best->reader, loaded);
  const vm_table *module = NULL;
  for (const char *key; (key = next_table(best, &fields, &module));) {
    search_module(best, key, module);
  }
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

/* With no name in any table: its symbol, or what its caller calls it. */
static void name_by_origin(search *best, const vm_thread_view *thread,
                           const vm_frame_view *frame) {
  Dl_info origin = {0};
  void *address = NULL;
  memcpy(&address, &best->wanted, sizeof address);
  if (dladdr(address, &origin) && origin.dli_saddr == address) {
    offer(best, GLOBAL, "", "", origin.dli_sname);
    return;
  }
  const char *path = origin.dli_fname != NULL ? origin.dli_fname : "?";
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *name = name_by_call(best->reader, thread, *frame);
  if (*name != '\0') {
    snprintf(best->name, sizeof best->name, "%.80s (%.60s)", name, file);
  } else {
    snprintf(best->name, sizeof best->name, "%.60s+%#zx", file,
             (size_t)((uintptr_t)address - (uintptr_t)origin.dli_fbase));
  }
}

static lineprof_function *add_row(const lp_natives *natives, vm_reader *reader,
                                  const vm_thread_view *thread,
                                  const vm_frame_view *frame) {
  search best = {.reader = reader, .wanted = frame->native, .rank = UNNAMED};
  uintptr_t key = (uintptr_t)frame->native;
  const char *name = lp_map_get(&natives->standard, key, 0);
  if (name == NULL) {
    search_registry(&best, vm_read_registry(reader, thread->global));
  }
  if (name == NULL && best.rank == UNNAMED) {
    name_by_origin(&best, thread, frame);
  }
  return lineprof_add_native(natives->rows.recorder, key,
                             name != NULL ? name : best.name);
}

/* A name from copies stands until the VM's own thread meets the function. */
lineprof_function *lp_natives_add(lp_natives *natives, vm_reader *reader,
                                  const vm_thread_view *thread,
                                  const vm_frame_view *frame) {
  uintptr_t key = (uintptr_t)frame->native;
  if (reader->copies) {
    lineprof_function *known =
        lineprof_add_native(natives->rows.recorder, key, NULL);
    return known != NULL ? known : add_row(natives, reader, thread, frame);
  }
  lineprof_function *row = add_row(natives, reader, thread, frame);
  lp_map_put(&natives->rows, key, 0, row);
  return row;
}
