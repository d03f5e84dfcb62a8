/* Where applications keep the files that their chunks' names stand for. */
#ifndef LINEPROF_LUAJIT_CODE_PLACES_H
#define LINEPROF_LUAJIT_CODE_PLACES_H

#include <limits.h>
#include <stdbool.h>

/* Returns true to end the search. */
typedef bool lp_place_test(void *context, const char *path);

/*
 * Offers the paths that a relative name may mean: under a folder on the command
 * line, as in LÖVE, or among Neovim's own modules.
 */
bool lp_search_modules(const char *name, lp_place_test *test, void *context);

/* What nginx calls a block of Lua in its configuration. */
typedef struct lp_block_name {
  char directive[64];
  char file[PATH_MAX]; /* it starts with "..." if it has been cut short */
  int line;            /* of the opening brace */
} lp_block_name;

bool lp_parse_block_name(const char *name, lp_block_name *block);
bool lp_search_configuration(const lp_block_name *block, lp_place_test *test,
                             void *context);

#endif
