/* Aligning texts. Here each character stands for a line. */
#include "compare/align.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static lp_search search;

static int random_below(int limit) {
  static uint32_t state = 1;
  state = state * 1664525U + 1013904223U;
  return (int)(state >> 16) % limit;
}

/* Letters have code, and anything else is a comment. */
static lp_pairing align(const char *old, const char *new, lp_arena *arena) {
  const char *texts[] = {old, new};
  lp_text_lines lines[LP_SIDES];
  for (int side = 0; side < LP_SIDES; side++) {
    size_t count = strlen(texts[side]);
    lines[side] = (lp_text_lines){
        lp_arena_array(arena, count, sizeof(lp_text_line)), count};
    for (size_t at = 0; at < count; at++) {
      lines[side].items[at] = (lp_text_line){
          {&texts[side][at], 1}, (int)at + 1, isalpha(texts[side][at])};
    }
  }
  lp_pairing pairing;
  assert_true(lp_align(&pairing, lines, &search, arena));
  return pairing;
}

/* `expected` has each old line's new position as a digit, or "-" for none. */
static void check(const char *old, const char *new, const char *expected) {
  lp_arena arena = lp_arena_make(NULL);
  lp_pairing pairing = align(old, new, &arena);
  char found[16] = "";
  for (int at = 0; at < pairing.counts[LP_OLD]; at++) {
    found[at] = "-0123456789"[pairing.partners[LP_OLD][at] + 1];
  }
  lp_arena_free(&arena);
  assert_string_equal(found, expected);
}

static void insertions_and_deletions_shift_nothing(void **state) {
  (void)state;
  check("", "ab", "");
  check("ab", "", "--");
  check("aaaa", "aaaa", "0123");
  check("abab", "#a#b#a#b#", "1357");
  check("a#b#a#b", "abab", "0-1-2-3");
}

static void an_end_stays_with_its_block(void **state) {
  (void)state;
  check("AeBe", "AeCeBe", "0145");
  check("AxeBye", "ByeAxe", "345012");
  check("AxeBxe", "BxeAxe", "345012");
}

static void edited_lines_pair_only_one_for_one(void **state) {
  (void)state;
  check("AbC", "AxC", "012");
  check("AbC", "A#xC", "023");
  check("AbC", "AxyC", "0-3");
  check("AbC", "A#C", "0-2");
}

static void a_long_repetitive_text_survives_many_comments(void **state) {
  (void)state;
  enum { COUNT = 100000 };
  static char old[COUNT + 1];
  static char new[2 * COUNT + 1];
  for (size_t at = 0; at < COUNT; at++) {
    new[2 * at] = '#';
    new[2 * at + 1] = old[at] = "ab"[random_below(2)];
  }
  lp_arena arena = lp_arena_make(NULL);
  lp_pairing pairing = align(old, new, &arena);
  for (int at = 0; at < COUNT; at++) {
    assert_int_equal(pairing.partners[LP_OLD][at], 2 * at + 1);
  }
  lp_arena_free(&arena);
}

/* ---- The subsequence, against the textbook's table --------------------- */

enum { SHORT = 60 };

static int longest_by_table(lp_sequence old, lp_sequence new) {
  int table[SHORT + 1][SHORT + 1] = {{0}};
  for (int row = 0; row < old.count; row++) {
    for (int column = 0; column < new.count; column++) {
      int above = table[row][column + 1];
      int beside = table[row + 1][column];
      int skipping = above > beside ? above : beside;
      bool equal = old.symbols[row].value == new.symbols[column].value;
      table[row + 1][column + 1] = equal ? table[row][column] + 1 : skipping;
    }
  }
  return table[old.count][new.count];
}

static lp_sequence random_sequence(int count, int values, lp_arena *arena) {
  lp_symbol *symbols = lp_arena_array(arena, (size_t)count, sizeof *symbols);
  for (int at = 0; at < count; at++) {
    symbols[at] = (lp_symbol){random_below(values), at};
  }
  return (lp_sequence){symbols, count};
}

/* Checks that the pairs are equal and in order, and returns their number. */
static int count_pairs(lp_sequence old, lp_sequence new, lp_arena *arena) {
  lp_pairing pairing;
  assert_true(
      lp_pairing_make(&pairing, (size_t)old.count, (size_t) new.count, arena));
  lp_pair_subsequence(&pairing, old, new, &search);
  int count = 0;
  int previous = LP_NONE;
  for (int at = 0; at < old.count; at++) {
    int partner = pairing.partners[LP_OLD][at];
    if (partner != LP_NONE) {
      assert_true(partner > previous);
      assert_int_equal(old.symbols[at].value, new.symbols[partner].value);
      previous = partner;
      count++;
    }
  }
  return count;
}

static void the_subsequence_is_the_longest(void **state) {
  (void)state;
  for (int round = 0; round < 3000; round++) {
    lp_arena arena = lp_arena_make(NULL);
    int values = 1 + random_below(8);
    lp_sequence old = random_sequence(random_below(SHORT), values, &arena);
    lp_sequence new = random_sequence(random_below(SHORT), values, &arena);
    assert_int_equal(count_pairs(old, new, &arena), longest_by_table(old, new));
    lp_arena_free(&arena);
  }
}

static void past_the_limit_it_is_still_nearly_the_longest(void **state) {
  (void)state;
  enum { COUNT = 100 * LP_EXACT_EDITS };
  lp_arena arena = lp_arena_make(NULL);
  lp_sequence old = random_sequence(COUNT, 20, &arena);
  lp_sequence new = random_sequence(COUNT, 20, &arena);
  for (int at = 0; at < COUNT; at++) {
    new.symbols[at].value = at % 10 == 0 ? -1 : old.symbols[at].value;
  }
  assert_in_range(count_pairs(old, new, &arena), COUNT / 100 * 89,
                  COUNT / 100 * 90);
  lp_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(insertions_and_deletions_shift_nothing),
      cmocka_unit_test(an_end_stays_with_its_block),
      cmocka_unit_test(edited_lines_pair_only_one_for_one),
      cmocka_unit_test(a_long_repetitive_text_survives_many_comments),
      cmocka_unit_test(the_subsequence_is_the_longest),
      cmocka_unit_test(past_the_limit_it_is_still_nearly_the_longest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
