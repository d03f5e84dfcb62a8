/* Which line of one text is which line of another. */
#ifndef LINEPROF_COMPARE_ALIGN_H
#define LINEPROF_COMPARE_ALIGN_H

#include "compare/subsequence.h"

typedef struct lp_text_line {
  lp_text text; /* without the blanks around it, and not empty */
  int number;
  bool has_code;
} lp_text_line;

typedef struct lp_text_lines {
  lp_text_line *items;
  size_t count;
} lp_text_lines;

/* Drops the spaces and tabs at both ends. */
lp_text lp_trim(lp_text text);

/*
 * Pairs lines that read the same, even in a block that moved, and then lines
 * with code that were edited in place. The pairing comes from `arena`. Returns
 * false when out of memory.
 */
bool lp_align(lp_pairing *pairing, const lp_text_lines lines[LP_SIDES],
              lp_search *search, lp_arena *arena);

#endif
