/* The versions of Lua, and how files and #! lines name them. */
#ifndef LINEPROF_CLI_LUA_NAMES_H
#define LINEPROF_CLI_LUA_NAMES_H

#include "base/text.h"

/*
 * A version is a string such as "5.3". Every function here returns the same
 * pointer for the same version.
 */
extern const char lp_default_lua[];
extern const char lp_luajit[];

/* Returns the supported version that `text` starts with, or NULL. */
const char *lp_lua_at(lp_text text);

/*
 * Returns the last version, or lp_luajit, that `text` names in a form such as
 * lua5.3, lua53, lua-5.3 or liblua.so.5.3; or else NULL.
 */
const char *lp_lua_named_in(lp_text text);

/* Whether a file's name, without its folder, is that of a Lua as a library. */
bool lp_is_lua_library(const char *name);

#endif
