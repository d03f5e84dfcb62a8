/* Where the wired Lua is, and how a program comes to run on it. */
#include "cli/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char wired_name[] = "lineprof-lua";
static const char stock_name[] = "lua5.4";
static const char module_name[] = "lib/lua/5.4/lineprof.so";
static const char library_folder[] = "lib/lineprof";

const char lp_library_name[] = "liblua5.4.so.0";

const char lp_launch_help[] =
    "The script runs on the lineprof-lua beside this command, or on lua5.4 if\n"
    "there is none, whatever its #! line says.\n";

/* The most words that come before the script's own arguments. */
enum { LEADING_WORDS = 5 };

static void drop_last_component(char *path) {
  char *slash = strrchr(path, '/');
  *(slash == NULL ? path : slash) = '\0';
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

/* Unlike -l, this sets no global and needs no change to package.cpath. */
static const char *make_loader(const char *module, lp_arena *arena) {
  const char *path = escape_for_lua(module, arena);
  return path == NULL
             ? NULL
             : lp_arena_format(arena,
                               "package.loaded.lineprof=package.loaded.lineprof"
                               " or assert(package.loadlib(\"%s\","
                               "\"luaopen_lineprof\"))(\"lineprof\")",
                               path);
}

/* Each adds the words that name an interpreter, and returns how many, or 0. */
static size_t choose_stock(char *directory, const char **words, lp_arena *arena,
                           lineprof_error *error) {
  drop_last_component(directory);
  const char *module = lp_arena_format(arena, "%s/%s", directory, module_name);
  const char *loader = module == NULL ? NULL : make_loader(module, arena);
  if (loader == NULL) {
    lp_out_of_memory(error);
    return 0;
  }
  if (access(module, R_OK) != 0) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "found neither %s beside this command nor '%.700s'; install "
                  "lineprof again",
                  wired_name, module);
    return 0;
  }
  words[0] = stock_name;
  words[1] = "-e";
  words[2] = loader;
  return 3;
}

static bool find_own_directory(char directory[PATH_MAX],
                               lineprof_error *error) {
  if (realpath("/proc/self/exe", directory) == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot find where lineprof is installed: %s; mount "
                         "/proc, or run 'LINEPROF=1 %s SCRIPT' instead",
                         strerror(errno), wired_name);
  }
  drop_last_component(directory);
  return true;
}

static size_t choose_interpreter(const char **words, lp_arena *arena,
                                 lineprof_error *error) {
  char directory[PATH_MAX];
  if (!find_own_directory(directory, error)) {
    return 0;
  }
  words[0] = lp_arena_format(arena, "%s/%s", directory, wired_name);
  if (words[0] == NULL) {
    lp_out_of_memory(error);
    return 0;
  }
  return access(words[0], F_OK) == 0
             ? 1
             : choose_stock(directory, words, arena, error);
}

bool lp_launch(const char *script, char *const *arguments, size_t count,
               lp_arena *arena, lineprof_error *error) {
  const char **words =
      lp_arena_array(arena, LEADING_WORDS + count + 1, sizeof *words);
  if (words == NULL) {
    return lp_out_of_memory(error);
  }
  size_t used = choose_interpreter(words, arena, error);
  if (used == 0) {
    return false;
  }
  if (script[0] == '-' && script[1] != '\0') {
    words[used++] = "--";
  }
  words[used++] = script;
  memcpy(words + used, arguments, count * sizeof *words);
  execvp(words[0], (char *const *)words);
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot run '%.700s': %s; check that it is installed",
                       words[0], strerror(errno));
}

/*
 * The loader's search path reaches plug-ins too, comes before any RUNPATH, and
 * gives the library only to code that asks for it by name. LD_PRELOAD would
 * force it on a program with another Lua, and splits at spaces.
 */
const char *lp_substitute_library(lp_arena *arena, lineprof_error *error) {
  char prefix[PATH_MAX];
  if (!find_own_directory(prefix, error)) {
    return NULL;
  }
  drop_last_component(prefix);
  const char *others = getenv("LD_LIBRARY_PATH");
  bool alone = others == NULL || *others == '\0';
  const char *library = lp_arena_format(arena, "%s/%s/%s", prefix,
                                        library_folder, lp_library_name);
  const char *folders =
      lp_arena_format(arena, "%s/%s%s%s", prefix, library_folder,
                      alone ? "" : ":", alone ? "" : others);
  if (library == NULL || folders == NULL ||
      setenv("LD_LIBRARY_PATH", folders, 1) != 0) {
    lp_out_of_memory(error);
  } else if (access(library, R_OK) != 0) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "cannot read the wired Lua '%.700s': %s; build lineprof with "
                  "Lua's source, as scripts/build does",
                  library, strerror(errno));
  } else if (strpbrk(prefix, ":;") != NULL) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "the dynamic loader cannot search '%.700s'; install lineprof "
                  "under a path with no colon or semicolon",
                  prefix);
  } else {
    return library;
  }
  return NULL;
}
