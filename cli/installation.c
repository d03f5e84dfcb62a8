#include "cli/installation.h"

#include "cli/lua_names.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *parent_of(const char *path, lp_arena *arena) {
  const char *slash = strrchr(path, '/');
  return lp_arena_bytes(arena, path, slash ? (size_t)(slash - path) : 0);
}

bool lp_find_installation(lp_installation *installation, lp_arena *arena,
                          lineprof_error *error) {
  char command[PATH_MAX];
  if (realpath("/proc/self/exe", command) == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot find where lineprof is installed: %s; mount "
                         "/proc, or run 'LINEPROF=1 lineprof-lua SCRIPT' "
                         "instead",
                         strerror(errno));
  }
  installation->arena = arena;
  return ((installation->programs = parent_of(command, arena)) &&
          (installation->prefix = parent_of(installation->programs, arena)) &&
          (installation->libraries = lp_arena_format(arena, "%s/lib/lineprof",
                                                     installation->prefix))) ||
         lp_out_of_memory(error);
}

const char *lp_interpreter_path(const lp_installation *installation,
                                const char *version) {
  return lp_arena_format(installation->arena, "%s/lineprof-lua%s",
                         installation->programs,
                         version == lp_default_lua ? "" : version);
}

const char *lp_module_path(const lp_installation *installation,
                           const char *version) {
  return lp_arena_format(installation->arena, "%s/lib/lua/%s/lineprof.so",
                         installation->prefix,
                         version == lp_luajit ? "5.1" : version);
}

const char *lp_library_path(const lp_installation *installation,
                            const char *name) {
  return lp_arena_format(installation->arena, "%s/%s", installation->libraries,
                         name);
}

/* Decimal escapes keep any byte of a path from ending the string. */
static const char *escape_for_lua(const char *text, lp_arena *arena) {
  enum { ESCAPE_SIZE = 4 };
  char *escaped = lp_arena_array(arena, strlen(text) + 1, ESCAPE_SIZE);
  for (char *end = escaped; end != NULL && *text != '\0'; text++) {
    unsigned char byte = (unsigned char)*text;
    bool plain = byte >= ' ' && byte != '"' && byte != '\\';
    end += snprintf(end, ESCAPE_SIZE + 1, plain ? "%c" : "\\%03d", byte);
  }
  return escaped;
}

const char *lp_module_loader(const char *path, lp_arena *arena) {
  const char *escaped = path != NULL ? escape_for_lua(path, arena) : NULL;
  return escaped == NULL
             ? NULL
             : lp_arena_format(arena,
                               "assert(package.loadlib(\"%s\","
                               "\"luaopen_lineprof\"))(\"lineprof\")",
                               escaped);
}
