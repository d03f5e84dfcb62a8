/*
 * The definition of a hit: a line hook that does nothing but count, through
 * Lua's public API. It is in C so that every new coroutine inherits it, and so
 * that it keeps up with a real program. At exit it writes "hits line path"
 * rows to plain_hook.txt.
 *
 * It passes events on to a hook that was there before it. A program whose path
 * depends on addresses can then be counted both ways in one run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>

enum { MAX_FILES = 256, MAX_LINES = 4096, MAX_PATH = 1024 };

typedef struct counted_file {
  char path[MAX_PATH];
  long hits[MAX_LINES];
} counted_file;

static counted_file files[MAX_FILES];
static int file_count;
static lua_Hook earlier_hook;

static counted_file *find_file(const char *path) {
  static counted_file *latest = files;
  if (strcmp(latest->path, path) == 0) {
    return latest;
  }
  for (latest = files; latest < files + file_count; latest++) {
    if (strcmp(latest->path, path) == 0) {
      return latest;
    }
  }
  if (file_count++ == MAX_FILES) {
    abort();
  }
  snprintf(latest->path, sizeof latest->path, "%s", path);
  return latest;
}

static void count_line(lua_State *state, lua_Debug event) {
  lua_getinfo(state, "S", &event);
  if (event.source[0] == '@' && event.currentline > 0) {
    if (event.currentline >= MAX_LINES) {
      abort();
    }
    find_file(event.source + 1)->hits[event.currentline]++;
  }
}

static void on_event(lua_State *state, lua_Debug *event) {
  if (event->event == LUA_HOOKLINE) {
    count_line(state, *event);
  }
  if (earlier_hook != NULL) {
    earlier_hook(state, event);
  }
}

static void write_counts(void) {
  FILE *out = fopen("plain_hook.txt", "w");
  if (out == NULL) {
    abort();
  }
  for (const counted_file *file = files; file < files + file_count; file++) {
    for (int line = 1; line < MAX_LINES; line++) {
      if (file->hits[line] > 0) {
        fprintf(out, "%ld %d %s\n", file->hits[line], line, file->path);
      }
    }
  }
  fclose(out);
}

__attribute__((visibility("default"))) int luaopen_plain_hook(lua_State *state);

int luaopen_plain_hook(lua_State *state) {
  if (atexit(write_counts) != 0) {
    return luaL_error(state, "cannot register the exit handler");
  }
  earlier_hook = lua_gethook(state);
  lua_sethook(state, on_event, lua_gethookmask(state) | LUA_MASKLINE,
              lua_gethookcount(state));
  return 0;
}
