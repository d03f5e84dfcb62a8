/* Pairs sources, though the two runs may have been in different directories. */
#include "compare/match.h"

#include "compare/catalog.h"

/* Paths that agree in this many last components are as good as equal. */
enum { LONGEST_TAIL = 12, WHOLE_NAME = LONGEST_TAIL + 1 };

/* A renamed source is known by keeping one in this many of its lines. */
enum { KEPT_ONE_IN = 3 };

typedef struct criterion {
  const lp_match *match;
  int components; /* of the path's end that must be equal; 0 for no name */
  bool same_text;
} criterion;

static lp_text path_tail(lp_text path, int components) {
  size_t start = path.size;
  while (start > 0 && (path.bytes[start - 1] != '/' || --components > 0)) {
    start--;
  }
  return (lp_text){path.bytes + start, path.size - start};
}

static bool describe_source(const void *context, int side, int item,
                            lp_traits *traits) {
  const criterion *wanted = context;
  const lp_source *source =
      &wanted->match->reports[side]->profile->sources[item];
  lp_text name = lp_text_of(source->name);
  if (wanted->same_text && source->text != NULL) {
    traits->texts[1] = (lp_text){source->text, source->size};
  }
  if (wanted->components == 0) {
    return source->text != NULL;
  }
  bool whole = wanted->components == WHOLE_NAME;
  traits->texts[0] = whole ? name : path_tail(name, wanted->components);
  return whole || source->is_file;
}

static bool pair_by_name(lp_match *match) {
  bool paired = true;
  for (int length = WHOLE_NAME; paired && length >= 0; length--) {
    criterion with_text = {match, length, true};
    criterion name_alone = {match, length, false};
    paired =
        lp_pair_alike(&match->sources, describe_source, &with_text,
                      LP_TIES_IN_ORDER) &&
        (length == 0 ||
         lp_pair_alike(&match->sources, describe_source, &name_alone,
                       length == WHOLE_NAME ? LP_TIES_IN_ORDER : LP_SKIP_TIES));
  }
  return paired;
}

/* ---- Sources that were both renamed and edited ------------------------- */

typedef struct holder {
  bool seen;
  int source; /* the single old source with this line; LP_NONE for several */
} holder;

typedef struct ballot {
  int voter; /* the new source that `votes` come from */
  size_t votes;
} ballot;

static bool index_old_lines(const lp_match *match, lp_catalog *holders) {
  for (int source = 0; source < match->sources.counts[LP_OLD]; source++) {
    const lp_text_lines *lines = &match->texts[LP_OLD][source];
    bool single = lp_is_single(&match->sources, LP_OLD, source);
    for (size_t index = 0; single && index < lines->count; index++) {
      int number = lp_catalog_add(holders, lines->items[index].text);
      if (number == LP_NONE) {
        return false;
      }
      holder *row = lp_catalog_row(holders, number);
      bool shared = row->seen && row->source != source;
      *row = (holder){true, shared ? LP_NONE : source};
    }
  }
  return true;
}

static void pair_with_likest(lp_match *match, const lp_catalog *holders,
                             ballot *ballots, int source) {
  const lp_text_lines *lines = &match->texts[LP_NEW][source];
  int best = LP_NONE;
  for (size_t index = 0; index < lines->count; index++) {
    int number = lp_catalog_find(holders, lines->items[index].text);
    const holder *row =
        number == LP_NONE ? NULL : lp_catalog_row(holders, number);
    if (row == NULL || !lp_is_single(&match->sources, LP_OLD, row->source)) {
      continue;
    }
    ballot *count = &ballots[row->source];
    *count = (ballot){source, count->voter == source ? count->votes + 1 : 1};
    if (best == LP_NONE || count->votes > ballots[best].votes) {
      best = row->source;
    }
  }
  if (best != LP_NONE && ballots[best].votes * KEPT_ONE_IN >= lines->count &&
      ballots[best].votes * KEPT_ONE_IN >= match->texts[LP_OLD][best].count) {
    lp_pair(&match->sources, best, source);
  }
}

static bool pair_by_likeness(lp_match *match) {
  lp_catalog holders = {.row_size = sizeof(holder)};
  ballot *ballots = lp_arena_array(
      match->arena, (size_t)match->sources.counts[LP_OLD], sizeof *ballots);
  bool ready = ballots != NULL && index_old_lines(match, &holders);
  for (int source = 0; ready && source < match->sources.counts[LP_NEW];
       source++) {
    if (lp_is_single(&match->sources, LP_NEW, source)) {
      pair_with_likest(match, &holders, ballots, source);
    }
  }
  lp_catalog_free(&holders);
  return ready;
}

bool lp_match_sources(lp_match *match) {
  return lp_pairing_make(
             &match->sources, match->reports[LP_OLD]->profile->source_count,
             match->reports[LP_NEW]->profile->source_count, match->arena) &&
         pair_by_name(match) && pair_by_likeness(match);
}
