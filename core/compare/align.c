/*
 * Lines that occur once in each text are anchors, whatever their order, and
 * their equal neighbours follow them. That keeps an "end" with its own block,
 * which a plain longest common subsequence does not. The subsequence then
 * settles the gaps between them.
 */
#include "compare/align.h"

#include "compare/catalog.h"

typedef struct tally {
  int occurrences[LP_SIDES];
  int new_item;
} tally;

typedef struct aligner {
  lp_pairing *pairing;
  const lp_text_lines *lines;
  lp_search *search;
  lp_catalog texts;          /* of tally */
  int *values[LP_SIDES];     /* each line's number in `texts` */
  lp_symbol *room[LP_SIDES]; /* for the lines of one gap */
} aligner;

/* Single lines on both sides that lie next to one pair. */
typedef struct gap {
  int first[LP_SIDES];
  int end[LP_SIDES];
} gap;

lp_text lp_trim(lp_text text) {
  text = lp_skip_blanks(text);
  while (text.size > 0 && (text.bytes[text.size - 1] == ' ' ||
                           text.bytes[text.size - 1] == '\t')) {
    text.size--;
  }
  return text;
}

static tally *tally_of(const aligner *state, int side, int item) {
  return lp_catalog_row(&state->texts, state->values[side][item]);
}

static bool number_lines(aligner *state, int side, lp_arena *arena) {
  const lp_text_lines *lines = &state->lines[side];
  state->values[side] = lp_arena_array(arena, lines->count, sizeof(int));
  state->room[side] = lp_arena_array(arena, lines->count, sizeof(lp_symbol));
  if (state->values[side] == NULL || state->room[side] == NULL) {
    return false;
  }
  for (int item = 0; item < (int)lines->count; item++) {
    int value = lp_catalog_add(&state->texts, lines->items[item].text);
    if (value == LP_NONE) {
      return false;
    }
    state->values[side][item] = value;
    tally_of(state, side, item)->occurrences[side]++;
    if (side == LP_NEW) {
      tally_of(state, side, item)->new_item = item;
    }
  }
  return true;
}

static void pair_unique_lines(aligner *state) {
  for (int item = 0; item < state->pairing->counts[LP_OLD]; item++) {
    const tally *text = tally_of(state, LP_OLD, item);
    if (text->occurrences[LP_OLD] == 1 && text->occurrences[LP_NEW] == 1) {
      lp_pair(state->pairing, item, text->new_item);
    }
  }
}

/* Like an old line's partner, but the two ends of the texts are pairs too. */
static bool find_anchor(const lp_pairing *pairing, int item, int *partner) {
  if (item < 0 || item == pairing->counts[LP_OLD]) {
    *partner = item < 0 ? -1 : pairing->counts[LP_NEW];
    return true;
  }
  *partner = pairing->partners[LP_OLD][item];
  return *partner != LP_NONE;
}

/* Gets the gap on one side of a pair: after it if `step` is 1, before if -1. */
typedef void gap_filler(aligner *state, gap lines, int step);

static void fill_gap_beside(aligner *state, const int anchor[LP_SIDES],
                            int step, gap_filler *fill) {
  gap lines;
  for (int side = 0; side < LP_SIDES; side++) {
    int beyond = anchor[side] + step;
    while (lp_is_single(state->pairing, side, beyond)) {
      beyond += step;
    }
    lines.first[side] = (step > 0 ? anchor[side] : beyond) + 1;
    lines.end[side] = step > 0 ? beyond : anchor[side];
  }
  fill(state, lines, step);
}

/*
 * Visits the anchors against the direction of their gaps, so the pairs that
 * filling makes are behind it, and no line is looked at twice in a direction.
 */
static void fill_gaps(aligner *state, gap_filler *fill) {
  int count = state->pairing->counts[LP_OLD];
  for (int step = 1; step >= -1; step -= 2) {
    int anchor[LP_SIDES] = {step > 0 ? count - 1 : 0, 0};
    for (; anchor[LP_OLD] >= -1 && anchor[LP_OLD] <= count;
         anchor[LP_OLD] -= step) {
      if (find_anchor(state->pairing, anchor[LP_OLD], &anchor[LP_NEW])) {
        fill_gap_beside(state, anchor, step, fill);
      }
    }
  }
}

static void pair_neighbours(aligner *state, gap lines, int step) {
  int old_item = step > 0 ? lines.first[LP_OLD] : lines.end[LP_OLD] - 1;
  int new_item = step > 0 ? lines.first[LP_NEW] : lines.end[LP_NEW] - 1;
  while (lp_is_single(state->pairing, LP_OLD, old_item) &&
         lp_is_single(state->pairing, LP_NEW, new_item) &&
         state->values[LP_OLD][old_item] == state->values[LP_NEW][new_item]) {
    lp_pair(state->pairing, old_item, new_item);
    old_item += step;
    new_item += step;
  }
}

typedef bool line_test(const aligner *state, int side, int item);

static lp_sequence select_lines(aligner *state, gap lines, int side,
                                line_test *wanted) {
  lp_sequence sequence = {state->room[side], 0};
  for (int item = lines.first[side]; item < lines.end[side]; item++) {
    if (wanted(state, side, item)) {
      sequence.symbols[sequence.count++] =
          (lp_symbol){state->values[side][item], item};
    }
  }
  return sequence;
}

static bool is_in_both(const aligner *state, int side, int item) {
  return tally_of(state, side, item)->occurrences[!side] > 0;
}

/* Leaving out what cannot match makes any number of new comments free. */
static void pair_common_lines(aligner *state, gap lines, int step) {
  (void)step;
  lp_pair_subsequence(
      state->pairing, select_lines(state, lines, LP_OLD, is_in_both),
      select_lines(state, lines, LP_NEW, is_in_both), state->search);
}

static bool has_code(const aligner *state, int side, int item) {
  return state->lines[side].items[item].has_code;
}

/* With unequal numbers, which line became which would be a guess. */
static void pair_edited_lines(aligner *state, gap lines, int step) {
  (void)step;
  lp_sequence old = select_lines(state, lines, LP_OLD, has_code);
  lp_sequence new = select_lines(state, lines, LP_NEW, has_code);
  for (int index = 0; old.count == new.count &&index < old.count; index++) {
    lp_pair(state->pairing, old.symbols[index].item, new.symbols[index].item);
  }
}

bool lp_align(lp_pairing *pairing, const lp_text_lines lines[LP_SIDES],
              lp_search *search, lp_arena *arena) {
  aligner state = {.pairing = pairing,
                   .lines = lines,
                   .search = search,
                   .texts.row_size = sizeof(tally)};
  bool ready = lp_pairing_make(pairing, lines[LP_OLD].count,
                               lines[LP_NEW].count, arena) &&
               number_lines(&state, LP_OLD, arena) &&
               number_lines(&state, LP_NEW, arena);
  if (ready) {
    pair_unique_lines(&state);
    fill_gaps(&state, pair_neighbours);
    fill_gaps(&state, pair_common_lines);
    fill_gaps(&state, pair_edited_lines);
  }
  lp_catalog_free(&state.texts);
  return ready;
}
