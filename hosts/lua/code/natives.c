#include "code/natives.h"

#include "code/aliases.h"
#include "code/scratch.h"
#include "vm/values.h"

#include <dlfcn.h>
#include <string.h>

static const char list_standard_functions[] =
    "if jit then jit.off() end\n"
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
    lp_natives_declare(natives, vm_native_at(scratch, -2),
                       lua_tostring(scratch, -1));
  }
  return true;
}

void lp_natives_free(lp_natives *natives) {
  lp_map_clear(&natives->rows);
  lp_map_clear(&natives->standard);
}

/* With no name in any table: its symbol, or what its caller calls it. */
static void name_by_origin(vm_reader *reader, const vm_thread_view *thread,
                           const vm_frame_view *frame,
                           char name[static LP_NAME_SIZE]) {
  Dl_info origin = {0};
  void *address = NULL;
  memcpy(&address, &frame->native, sizeof address);
  if (dladdr(address, &origin) && origin.dli_saddr == address) {
    snprintf(name, LP_NAME_SIZE, "%s", origin.dli_sname);
  } else {
    lp_alias_by_call(reader, thread, frame,
                     origin.dli_fname != NULL ? origin.dli_fname : "?",
                     (uintptr_t)origin.dli_fbase, name);
  }
}

static lineprof_function *add_row(const lp_natives *natives, vm_reader *reader,
                                  const vm_thread_view *thread,
                                  const vm_frame_view *frame) {
  uintptr_t key = (uintptr_t)frame->native;
  const char *name = lp_map_get(&natives->standard, key, 0);
  char alias[LP_NAME_SIZE];
  if (name == NULL &&
      !lp_alias_in_tables(reader, thread->global, frame->native, alias)) {
    name_by_origin(reader, thread, frame, alias);
  }
  return lineprof_add_native(natives->rows.recorder, key,
                             name != NULL ? name : alias);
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
