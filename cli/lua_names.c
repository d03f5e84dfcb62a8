#include "cli/lua_names.h"

#include <fnmatch.h>
#include <string.h>

const char lp_default_lua[] = "5.4";
const char lp_luajit[] = "jit";

static const char *const versions[] = {"5.1",          "5.2", "5.3",
                                       lp_default_lua, "5.5", NULL};

static bool take(lp_text *text, const char *word) {
  size_t size = strlen(word);
  bool found = size <= text->size && memcmp(text->bytes, word, size) == 0;
  if (found) {
    *text = (lp_text){text->bytes + size, text->size - size};
  }
  return found;
}

const char *lp_lua_at(lp_text text) {
  if (!take(&text, "5")) {
    return NULL;
  }
  take(&text, ".");
  const char *const *version = versions;
  while (*version != NULL && !take(&text, *version + strlen("5."))) {
    version++;
  }
  return *version;
}

static const char *named_at(lp_text text) {
  if (!take(&text, "lua")) {
    return NULL;
  }
  if (take(&text, lp_luajit)) {
    return lp_luajit;
  }
  take(&text, "-");
  take(&text, ".so.");
  return lp_lua_at(text);
}

const char *lp_lua_named_in(lp_text text) {
  const char *version = NULL;
  for (size_t size = 1; version == NULL && size <= text.size; size++) {
    version = named_at((lp_text){text.bytes + text.size - size, size});
  }
  return version;
}

/* Modules have names such as liblua5.3-lpeg.so.2, which none of these fits. */
bool lp_is_lua_library(const char *name) {
  static const char *const patterns[] = {
      "liblua.so*",         "lib*lua5[0-9].so*",     "lib*lua5.[0-9].so*",
      "liblua-5.[0-9].so*", "liblua5.[0-9]-c++.so*", "libluajit*.so*"};
  bool found = false;
  for (size_t index = 0; index < sizeof patterns / sizeof *patterns; index++) {
    found |= fnmatch(patterns[index], name, 0) == 0;
  }
  return found;
}
