/* Where lineprof's other parts are, relative to the command. */
#ifndef LINEPROF_CLI_INSTALLATION_H
#define LINEPROF_CLI_INSTALLATION_H

#include "base/arena.h"

typedef struct lp_installation {
  lp_arena *arena;
  const char *programs; /* the command's folder */
  const char *prefix;
  const char *libraries; /* the folder of the wired libraries */
} lp_installation;

bool lp_find_installation(lp_installation *installation, lp_arena *arena,
                          lineprof_error *error);

/* Each returns a path, whether or not it exists; NULL when out of memory. */
const char *lp_interpreter_path(const lp_installation *installation,
                                const char *version);
const char *lp_module_path(const lp_installation *installation,
                           const char *version);
const char *lp_library_path(const lp_installation *installation,
                            const char *name);

/*
 * Returns a Lua expression that loads the module at `path`, whatever
 * package.cpath is; NULL when out of memory.
 */
const char *lp_module_loader(const char *path, lp_arena *arena);

#endif
