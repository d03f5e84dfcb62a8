#include "cli/trend.h"

#include "base/bounds.h"

#include <stdlib.h>
#include <string.h>

/* The text goes first, since a plain number is a poor start for a hash. */
static uint64_t hash_both(const char *text, uint64_t one, uint64_t other) {
  const uint64_t numbers[] = {one, other};
  return lineprof_hash(lineprof_hash(0, text, strlen(text)), numbers,
                       sizeof numbers);
}

/* A recording only appends to its sources, so their numbers last. */
static uint64_t key_of_line(lp_report *report, size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  const lp_source *source = &report->profile->sources[line->source];
  return hash_both(source->name, (uint64_t)line->source, (uint64_t)line->line);
}

static uint64_t key_of_function(lp_report *report, size_t index) {
  const lp_function *function = &report->profile->functions[index];
  uint64_t place =
      (uint64_t)function->source << 32 | (uint32_t)function->first_line;
  return hash_both(function->name, place, function->identity);
}

static int compare_keys(const void *left, const void *right) {
  uint64_t one = ((const lp_heat *)left)->key;
  uint64_t other = ((const lp_heat *)right)->key;
  return (one > other) - (one < other);
}

static int compare_heats(const void *left_heat, const void *right_heat) {
  const lp_heat *left = left_heat;
  const lp_heat *right = right_heat;
  int order = lp_compare(right->recent_ns, left->recent_ns);
  order = order ? order : lp_compare(right->all_ns, left->all_ns);
  return order ? order : compare_keys(left, right);
}

static void carry_over(lp_heat *heat, const lp_heat *before, bool has_grown) {
  heat->recent_ns = before == NULL
                        ? heat->all_ns
                        : (before->recent_ns >> has_grown) +
                              lp_larger(heat->all_ns - before->all_ns, 0);
}

/* Rows that cannot be told apart, such as two natives of one name, are one. */
static size_t join_namesakes(lp_heat *items, size_t count) {
  size_t kept = 0;
  qsort(items, count, sizeof *items, compare_keys);
  for (size_t index = 0; index < count; index++) {
    if (kept > 0 && items[kept - 1].key == items[index].key) {
      items[kept - 1].all_ns += items[index].all_ns;
    } else {
      items[kept++] = items[index];
    }
  }
  return kept;
}

static bool update(lp_heats *heats, lp_report *report, lp_ranking ranking,
                   uint64_t (*key_of)(lp_report *, size_t), bool has_grown) {
  lp_heat *items = calloc(ranking.count + 1, sizeof *items);
  if (items == NULL) {
    return false;
  }
  size_t count = 0;
  for (; count < ranking.count && ranking.items[count].heat_ns > 0; count++) {
    const struct lp_rank *rank = &ranking.items[count];
    items[count] =
        (lp_heat){key_of(report, rank->index), rank->index, rank->heat_ns, 0};
  }
  count = join_namesakes(items, count);
  if (heats->count > 0) {
    qsort(heats->items, heats->count, sizeof *items, compare_keys);
  }
  for (size_t index = 0; index < count; index++) {
    const lp_heat *before =
        heats->count == 0 ? NULL
                          : bsearch(&items[index], heats->items, heats->count,
                                    sizeof *items, compare_keys);
    carry_over(&items[index], before, has_grown);
  }
  qsort(items, count, sizeof *items, compare_heats);
  free(heats->items);
  *heats = (lp_heats){items, count};
  return true;
}

bool lp_trend_update(lp_trend *trend, lp_report *report) {
  lp_heat whole = {.all_ns = report->totals.program_ns};
  if (whole.all_ns < trend->whole.all_ns) {
    lp_trend_free(trend);
  }
  bool has_grown = whole.all_ns > trend->whole.all_ns;
  carry_over(&whole, &trend->whole, has_grown);
  trend->whole = whole;
  return update(&trend->lines, report, lp_rank_lines(report), key_of_line,
                has_grown) &&
         update(&trend->functions, report,
                lp_rank_functions(report, LP_BY_SELF), key_of_function,
                has_grown);
}

void lp_trend_free(lp_trend *trend) {
  free(trend->lines.items);
  free(trend->functions.items);
  *trend = (lp_trend){0};
}
