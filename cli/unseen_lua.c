/* Which Lua a file has, and whether lineprof can get into it. */
#include "cli/unseen.h"

#include "cli/executable.h"
#include "cli/lua_names.h"
#include "cli/prepare.h"

#include <string.h>
#include <unistd.h>

/* Returns what follows the first `word`; its bytes are NULL if none. */
static lp_text after(lp_text text, const char *word) {
  const char *found = memmem(text.bytes, text.size, word, strlen(word));
  if (found == NULL) {
    return (lp_text){0};
  }
  found += strlen(word);
  return (lp_text){found, text.size - (size_t)(found - text.bytes)};
}

static bool contains(lp_text text, const char *word) {
  return after(text, word).bytes != NULL;
}

static bool exists(const char *path) {
  return path != NULL && access(path, R_OK) == 0;
}

static lp_finding judge(lp_outlook outlook, const char *text) {
  return (lp_finding){.outlook = outlook, .text = text};
}

/* ---- A Lua that cannot be replaced ------------------------------------- */

/* The remote engine cannot read LuaJIT, so only the module can. */
static lp_finding examine_luajit(const lp_installation *installation) {
  const char *module = lp_module_path(installation, lp_luajit);
  const char *loader = lp_module_loader(module, installation->arena);
  if (!exists(module) || loader == NULL) {
    return judge(
        LP_OUTLOOK_HOPELESS,
        "It uses LuaJIT, and this lineprof was built without Lua 5.1, "
        "whose module serves that; build it again with scripts/build.");
  }
  return judge(LP_OUTLOOK_OPEN,
               lp_arena_format(installation->arena,
                               "It uses LuaJIT, but made no state with the "
                               "package library, or lost LD_PRELOAD. Give it "
                               "work that runs Lua, or have its Lua code first "
                               "load the module, with: %s",
                               loader));
}

/* `found` is a sentence on how the application has its Lua. */
static lp_finding advise_module(const lp_installation *installation,
                                const char *found, const char *version) {
  lp_arena *arena = installation->arena;
  const char *module = lp_module_path(installation, version ? version : "5.x");
  const char *loader = lp_module_loader(module, arena);
  if (found == NULL || loader == NULL) {
    return judge(LP_OUTLOOK_REMOTE, NULL);
  }
  if (version != NULL && !exists(module)) {
    return judge(LP_OUTLOOK_REMOTE,
                 lp_arena_format(arena,
                                 "%s This lineprof was built without Lua %s; "
                                 "build it again with scripts/build.",
                                 found, version));
  }
  return judge(LP_OUTLOOK_REMOTE,
               lp_arena_format(arena,
                               "%s For counts, have its Lua code first "
                               "load the module, with: %s",
                               found, loader));
}

static lp_finding examine_foreign(const lp_installation *installation,
                                  const char *name) {
  const char *version = lp_lua_named_in(lp_text_of(name));
  return version == lp_luajit
             ? examine_luajit(installation)
             : advise_module(installation,
                             lp_arena_format(installation->arena,
                                             "It uses %s, which lineprof has "
                                             "no replacement for.",
                                             name),
                             version);
}

/* The package library names this variable, and a module needs Lua's API. */
static bool can_load_modules(const lp_executable *file) {
  return contains(file->bytes, "LUA_CPATH") &&
         contains(file->names, "lua_gettop");
}

static lp_finding examine_static(const lp_installation *installation,
                                 const lp_executable *file, const char *name,
                                 const char *version) {
  lp_arena *arena = installation->arena;
  if (strncmp(name, "lua", 3) == 0 && contains(file->bytes, "LUA_INIT")) {
    return judge(LP_OUTLOOK_REMOTE,
                 lp_arena_format(arena,
                                 "It is an interpreter with Lua %s linked in "
                                 "statically. For counts, use 'lineprof run "
                                 "--lua %s SCRIPT' in its place.",
                                 version, version));
  }
  if (can_load_modules(file)) {
    return advise_module(
        installation,
        lp_arena_format(arena, "It has Lua %s linked in statically.", version),
        version);
  }
  return judge(
      LP_OUTLOOK_REMOTE,
      lp_arena_format(arena,
                      "It has Lua %s linked in statically, and cannot load C "
                      "modules. For counts, run its scripts by themselves with "
                      "'lineprof run --lua %s SCRIPT', or rebuild it with the "
                      "system's liblua%s.so.0 if it can use that.",
                      version, version, version));
}

/* ---- A Lua that can ---------------------------------------------------- */

static const char *advise_preloading(const lp_installation *installation,
                                     const char *cause, const char *name) {
  return lp_arena_format(installation->arena,
                         "%s another copy of %s. To override that, put 'env "
                         "LD_PRELOAD=%s/%s' before its name.",
                         cause, name, installation->libraries, name);
}

static lp_finding examine_linked(const lp_installation *installation,
                                 const lp_executable *file, const char *name) {
  if (!exists(lp_library_path(installation, name))) {
    return examine_foreign(installation, name);
  }
  return judge(LP_OUTLOOK_OPEN,
               lp_executable_overrides_path(file)
                   ? advise_preloading(installation,
                                       "If it ran any Lua, its RPATH chose",
                                       name)
                   : lp_arena_format(installation->arena,
                                     "It links %s, but made no state. Give it "
                                     "work that runs Lua.",
                                     name));
}

/* A process's map has liblua5.4.so.0.0.0 where it asked for liblua5.4.so.0. */
static const char *soname_of(const char *name, lp_arena *arena) {
  const char *end = after(lp_text_of(name), ".so.0").bytes;
  return end ? lp_arena_bytes(arena, name, (size_t)(end - name)) : name;
}

lp_finding lp_examine_library(const lp_installation *installation,
                              const char *program, const char *path) {
  const char *name = lp_is_lua_library(lp_name_of(path))
                         ? soname_of(lp_name_of(path), installation->arena)
                         : NULL;
  const char *wired = name ? lp_library_path(installation, name) : NULL;
  if (wired == NULL || strstr(path, "/lib/lineprof/") != NULL) {
    return judge(LP_OUTLOOK_OPEN, NULL);
  }
  lp_finding finding =
      exists(wired)
          ? judge(LP_OUTLOOK_REMOTE,
                  advise_preloading(installation,
                                    "An RPATH, a change to LD_LIBRARY_PATH or "
                                    "a full path gave it",
                                    name))
          : examine_foreign(installation, name);
  finding.program = program;
  return finding;
}

/* ---- Files ------------------------------------------------------------- */

static lp_finding examine_script(const lp_installation *installation,
                                 lp_text text) {
  lp_text line = lp_take_line(&text);
  const char *version = lp_lua_named_in(line);
  if (version == lp_luajit) {
    return examine_luajit(installation);
  }
  if (contains(line, "lua") && !contains(line, "lineprof-lua")) {
    return judge(
        LP_OUTLOOK_REMOTE,
        lp_arena_format(installation->arena,
                        "It is a Lua script. For counts, use 'lineprof "
                        "run --lua %s'.",
                        version != NULL ? version : "VERSION"));
  }
  return judge(LP_OUTLOOK_OPEN,
               "It is a script, and nothing that it started made a state with "
               "a shared Lua 5.1 to 5.5, or it changed LD_LIBRARY_PATH first. "
               "Put 'lineprof exec' or 'lineprof run' inside it.");
}

static lp_finding examine_without_lua(const lp_installation *installation) {
  return judge(
      LP_OUTLOOK_OPEN,
      lp_arena_format(installation->arena,
                      "It links no Lua, and no plug-in or child of it made a "
                      "state with a shared Lua 5.1 to 5.5. If a plug-in brings "
                      "its Lua, check that the plug-in is switched on, and "
                      "that its user may read %s.",
                      installation->libraries));
}

/* The start of lua_ident, since Lua 5.2 and before it. */
static const char *find_static_lua(lp_text bytes) {
  lp_text rest = after(bytes, "$LuaVersion: Lua ");
  rest = rest.bytes != NULL ? rest : after(bytes, "$Lua: Lua ");
  return rest.bytes != NULL ? lp_lua_at(rest) : NULL;
}

static lp_finding examine_bytes(const lp_installation *installation,
                                const lp_executable *file, const char *name) {
  /* By its name, since a version manager puts a script in its place. */
  if (strncmp(name, "python", strlen("python")) == 0) {
    return judge(LP_OUTLOOK_DOUBTFUL,
                 "It is Python, in which exec sees only a Lua that a module or "
                 "a child loads. To profile Python code, use 'python3 -m "
                 "lineprof SCRIPT'.");
  }
  if (file->bytes.size >= 2 && memcmp(file->bytes.bytes, "#!", 2) == 0) {
    return examine_script(installation, file->bytes);
  }
  const char *library = lp_executable_library(file, lp_is_lua_library);
  if (library != NULL) {
    return examine_linked(installation, file, library);
  }
  if (contains(file->names, "lineprof_lua_")) {
    return judge(LP_OUTLOOK_OPEN,
                 "It has lineprof built in, but started no recording.");
  }
  if (contains(file->names, "luaJIT_")) {
    return examine_luajit(installation);
  }
  if (contains(file->bytes, "LuaJIT 2.") && contains(file->bytes, "jit.opt")) {
    return judge(LP_OUTLOOK_HOPELESS,
                 "It has LuaJIT linked in, and does not export its functions. "
                 "Link it again with -Wl,-E, or run its scripts by themselves "
                 "with 'lineprof run --lua jit SCRIPT'.");
  }
  const char *version = find_static_lua(file->bytes);
  return version != NULL ? examine_static(installation, file, name, version)
                         : examine_without_lua(installation);
}

lp_finding lp_examine_file(const lp_installation *installation,
                           const char *path) {
  lp_executable file = lp_executable_open(path);
  lp_finding finding;
  if (file.changes_identity) {
    finding = judge(LP_OUTLOOK_HOPELESS,
                    "It is set-user-ID or set-group-ID, so the loader replaces "
                    "none of its libraries. Run a plain copy of it.");
  } else if (file.gains_capabilities) {
    finding = judge(LP_OUTLOOK_HOPELESS,
                    "It has file capabilities, which getcap lists, so the "
                    "loader replaces none of its libraries. Run a plain copy "
                    "of it, or run it as root.");
  } else if (file.bytes.size == 0) {
    finding = judge(LP_OUTLOOK_OPEN, "Check with ldd that it links a shared "
                                     "Lua, such as liblua5.4.so.0.");
  } else {
    finding = examine_bytes(installation, &file, lp_name_of(path));
  }
  lp_executable_close(&file);
  finding.program = path;
  return finding;
}
