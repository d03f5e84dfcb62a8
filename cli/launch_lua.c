/* How a program comes to run on a wired Lua. */
#include "cli/launch.h"

#include "cli/lua_names.h"
#include "cli/prepare.h"
#include "cli/script_head.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const lp_flag lp_launch_flag = {
    "lua", 0, "VERSION", lp_default_lua,
    "5.1, 5.2, 5.3, 5.4, 5.5, jit, or auto to follow the #! line"};

const char lp_launch_help[] =
    "The script runs on that version's lineprof-lua, beside this command, or "
    "on the\nsystem's own, such as lua5.4, if there is none. With jit, it "
    "runs on the\nluajit on PATH.\n";

/* The most words that come before the script's own arguments. */
enum { LEADING_WORDS = 5 };

/* ---- The version ------------------------------------------------------- */

static lp_script_head head_of(const lp_script *script) {
  return strcmp(script->path, "-") != 0 ? lp_read_script_head(script->path)
                                        : (lp_script_head){0};
}

static const char *named_by(const lp_script *script) {
  lp_script_head head = head_of(script);
  return lp_lua_named_in(lp_text_of(head.command));
}

static const char *find_version(const lp_script *script) {
  const char *choice = script->choice ? script->choice : lp_default_lua;
  if (strcmp(choice, "auto") == 0) {
    const char *named = named_by(script);
    return named != NULL ? named : lp_default_lua;
  }
  const char *version = lp_lua_at(lp_text_of(choice));
  version = version != NULL ? version : lp_luajit;
  return strcmp(choice, version) == 0 ? version : NULL;
}

static const char *choose_version(const lp_script *script,
                                  lineprof_error *error) {
  const char *version = find_version(script);
  if (version == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "bad value '%.200s' for --lua; use %s", script->choice,
                  lp_launch_flag.help);
  }
  return version;
}

/* ---- Hints -------------------------------------------------------------- */

/* Such as .lua, .luac and .tlua, and the luac.out that luac writes. */
static bool may_be_lua_ending(const char *ending) {
  return ending == NULL || strcasestr(ending, "lua") != NULL ||
         strcmp(ending, ".out") == 0;
}

/* Returns why the default Lua may be wrong for the script, or NULL. */
static const char *find_doubt(const lp_script *script, lp_arena *arena) {
  lp_script_head head = head_of(script);
  const char *named = named_by(script);
  if (named == lp_luajit) {
    return "its #! line names LuaJIT; use --lua jit";
  }
  if (named != NULL && named != lp_default_lua) {
    return lp_arena_format(arena, "its #! line names Lua %s; use --lua %s",
                           named, named);
  }
  if (strstr(head.command, "lua") != NULL) {
    return NULL;
  }
  if (head.command[0] != '\0') {
    return "its #! line names another program; if that embeds Lua, use "
           "'lineprof exec'";
  }
  if (head.is_executable_format) {
    return "it is a compiled program; if it embeds Lua, use 'lineprof exec'";
  }
  return may_be_lua_ending(strrchr(lp_name_of(script->path), '.'))
             ? NULL
             : "its name suggests another language; run takes Lua and Python, "
               "and any other interpreter has to embed lineprof and be started "
               "with LINEPROF=1";
}

/*
 * This command will be gone, so the interpreter says it if the script fails.
 * The process id keeps the script's children from saying it too.
 */
static void leave_hint(const lp_script *script, lp_arena *arena) {
  const char *doubt =
      script->choice || script->quiet ? NULL : find_doubt(script, arena);
  const char *hint =
      doubt ? lp_arena_format(arena, "%ld the script ran on Lua %s, but %s",
                              (long)getpid(), lp_default_lua, doubt)
            : NULL;
  if (hint != NULL) {
    setenv("LINEPROF_HINT", hint, 1);
  }
}

/* ---- The interpreter --------------------------------------------------- */

/* Unlike -l, this sets no global and needs no change to package.cpath. */
static const char *make_loader(const char *module, lp_arena *arena) {
  const char *loader = lp_module_loader(module, arena);
  return loader == NULL ? NULL
                        : lp_arena_format(arena,
                                          "package.loaded.lineprof="
                                          "package.loaded.lineprof or %s",
                                          loader);
}

/*
 * LuaJIT has no wired twin, so this does as one would: it leaves `arg` as if
 * there were no loader, and ends with a plain message if it cannot record. On
 * the command line, so much code would push the script out of the report.
 */
static const char *make_luajit_loader(const char *module, lp_arena *arena) {
  static const char format[] =
      "local i=0 while arg[i-1] do i=i-1 end arg[i+2],arg[i+1],arg[i]=arg[i] "
      "local ok,e=pcall(function() %s end) if not ok then "
      "io.stderr:write(e:match'lineprof: .*' or e,'\\n') os.exit(2) end";
  const char *loader = make_loader(module, arena);
  const char *code = loader ? lp_arena_format(arena, format, loader) : NULL;
  return code != NULL && setenv("LINEPROF_LOADER", code, 1) == 0
             ? "return load(os.getenv\"LINEPROF_LOADER\",\"=(loader)\")()"
             : NULL;
}

/* Each adds the words that name an interpreter, and returns how many, or 0. */
static size_t choose_stock(const lp_installation *installation,
                           const char *version, const char **words,
                           lineprof_error *error) {
  const char *wired_name = strrchr(words[0], '/') + 1;
  const char *module = lp_module_path(installation, version);
  words[0] = lp_arena_format(installation->arena, "lua%s", version);
  words[1] = "-e";
  words[2] = (version == lp_luajit ? make_luajit_loader
                                   : make_loader)(module, installation->arena);
  if (words[0] == NULL || words[2] == NULL) {
    lp_out_of_memory(error);
    return 0;
  }
  if (version == lp_luajit && access(module, R_OK) != 0) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "cannot read '%.700s'; install lineprof again, built for Lua "
                  "5.1, whose module serves LuaJIT",
                  module);
    return 0;
  }
  if (access(module, R_OK) != 0) {
    lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                  "found neither %s beside this command nor '%.700s'; install "
                  "lineprof again, built for Lua %s",
                  wired_name, module, version);
    return 0;
  }
  return 3;
}

static size_t choose_interpreter(const lp_script *script, const char **words,
                                 lp_arena *arena, lineprof_error *error) {
  lp_installation installation;
  const char *version = choose_version(script, error);
  if (version == NULL || !lp_find_installation(&installation, arena, error)) {
    return 0;
  }
  words[0] = lp_interpreter_path(&installation, version);
  if (words[0] == NULL) {
    lp_out_of_memory(error);
    return 0;
  }
  if (access(words[0], F_OK) != 0) {
    return choose_stock(&installation, version, words, error);
  }
  leave_hint(script, arena);
  return 1;
}

bool lp_launch(const lp_script *script, lp_arena *arena,
               lineprof_error *error) {
  const char **words =
      lp_arena_array(arena, LEADING_WORDS + script->count + 1, sizeof *words);
  if (words == NULL) {
    return lp_out_of_memory(error);
  }
  size_t used = choose_interpreter(script, words, arena, error);
  if (used == 0) {
    return false;
  }
  if (script->path[0] == '-' && script->path[1] != '\0') {
    words[used++] = "--";
  }
  words[used++] = script->path;
  memcpy(words + used, script->arguments, script->count * sizeof *words);
  execvp(words[0], (char *const *)words);
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot run '%.700s': %s; check that it is installed",
                       words[0], strerror(errno));
}

/* ---- The libraries ----------------------------------------------------- */

static bool set_list(const char *variable, const char *first,
                     const char *second, lp_arena *arena) {
  bool has_both = first != NULL && *first && second != NULL && *second;
  const char *list = lp_arena_format(arena, "%s%s%s", first ? first : "",
                                     has_both ? ":" : "", second ? second : "");
  return list != NULL && setenv(variable, list, 1) == 0;
}

/*
 * LuaJIT is not replaced, but noticed by a small library. LD_PRELOAD splits at
 * spaces, so under such a path the loader has to search for it.
 */
static bool preload_for_luajit(const lp_installation *installation) {
  static const char name[] = "liblineprof_preload.so";
  const char *path = lp_library_path(installation, name);
  return path != NULL && (access(path, R_OK) != 0 ||
                          set_list("LD_PRELOAD", getenv("LD_PRELOAD"),
                                   strchr(path, ' ') != NULL ? name : path,
                                   installation->arena));
}

/*
 * The loader's search path reaches plug-ins too, comes before any RUNPATH, and
 * gives each library only to code that asks for it by name. LD_PRELOAD would
 * force one on a program with another Lua, and splits at spaces.
 */
bool lp_substitute_libraries(const lp_installation *installation,
                             lineprof_error *error) {
  const char *folder = installation->libraries;
  if (access(folder, R_OK) != 0) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot read the wired Lua in '%.700s': %s; build "
                         "lineprof with Lua's source, as scripts/build does",
                         folder, strerror(errno));
  }
  if (strpbrk(folder, ":;") != NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "the dynamic loader cannot search '%.700s'; install "
                         "lineprof under a path with no colon or semicolon",
                         folder);
  }
  return (set_list("LD_LIBRARY_PATH", folder, getenv("LD_LIBRARY_PATH"),
                   installation->arena) &&
          preload_for_luajit(installation)) ||
         lp_out_of_memory(error);
}
