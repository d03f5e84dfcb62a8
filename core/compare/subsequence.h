/* A longest common subsequence, in time that is linear in the input. */
#ifndef LINEPROF_COMPARE_SUBSEQUENCE_H
#define LINEPROF_COMPARE_SUBSEQUENCE_H

#include "compare/pairing.h"

/* The result is the longest possible up to this many insertions and deletions.
 */
enum { LP_EXACT_EDITS = 256 };

typedef struct lp_symbol {
  int value;
  int item; /* what it stands for in the pairing */
} lp_symbol;

typedef struct lp_sequence {
  lp_symbol *symbols;
  int count;
} lp_sequence;

/* Room for the search, which any number of calls can share. */
typedef struct lp_search {
  int reach[LP_EXACT_EDITS + 1][LP_EXACT_EDITS + 1];
} lp_search;

void lp_pair_subsequence(lp_pairing *pairing, lp_sequence old_sequence,
                         lp_sequence new_sequence, lp_search *search);

#endif
