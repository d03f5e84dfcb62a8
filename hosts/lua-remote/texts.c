#include "texts.h"

#include "system/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  PIECE_PAGES = 64,
  PIECE = PIECE_PAGES * REMOTE_PAGE,
  LONGEST_WORD = 256,
  REACH = 1 << 20, /* of a text, to either side of the word */
  MOST_JUNK = 8    /* a length before a text may look like more of it */
};

/* No sample is taken during a search, so they get a share of the time. */
#define LONGEST_SEARCH (750 * REMOTE_MILLISECOND)
#define FIRST_ALLOWANCE (2 * REMOTE_SECOND)
enum { LATER_SHARE = 20 };

typedef struct search {
  remote_texts *texts;
  const remote_query *query;
  long task;
  int pages; /* the process's pagemap, or -1 */
  int64_t deadline;
  bool is_over;
  bool has_found;
  uintptr_t resume; /* the end of the last text that was tried */
  char piece[PIECE + LONGEST_WORD];
  char around[2 * REACH];
} search;

static bool holds_all(const remote_query *query, const char *bytes,
                      size_t size) {
  for (size_t index = 0; index < query->count; index++) {
    const char *word = query->words[index];
    if (memmem(bytes, size, word, strlen(word)) == NULL) {
      return false;
    }
  }
  return true;
}

static bool try_kept(const remote_texts *texts, const remote_query *query) {
  for (size_t index = 0; index < REMOTE_KEPT_TEXTS; index++) {
    struct remote_text text = texts->kept[index];
    if (text.bytes != NULL && holds_all(query, text.bytes, text.size) &&
        query->accepts(query->context, text.bytes, text.size)) {
      return true;
    }
  }
  return false;
}

static bool offer(remote_texts *texts, const remote_query *query,
                  const char *bytes, size_t size) {
  char *copy = holds_all(query, bytes, size) ? malloc(size + 1) : NULL;
  for (size_t junk = 0; copy && junk <= MOST_JUNK && junk < size; junk++) {
    *(char *)mempcpy(copy, bytes + junk, size - junk) = '\0';
    if (query->accepts(query->context, copy, size - junk)) {
      struct remote_text *place =
          &texts->kept[texts->accepted++ % REMOTE_KEPT_TEXTS];
      free(place->bytes);
      *place = (struct remote_text){copy, size - junk};
      return true;
    }
  }
  free(copy);
  return false;
}

static bool is_text(char byte) {
  return (unsigned char)byte >= ' ' || (byte >= '\t' && byte <= '\r');
}

/* Copies pages outwards from `at`, and returns how far the text goes. */
static size_t extend(search *self, uintptr_t at, bool upwards) {
  char *middle = self->around + REACH;
  size_t length = 0;
  for (size_t copied = 0; length == copied && copied + REMOTE_PAGE <= REACH;) {
    size_t offset = (upwards ? at + copied : at - copied - 1) % REMOTE_PAGE;
    size_t size = upwards ? REMOTE_PAGE - offset : offset + 1;
    ptrdiff_t from = upwards ? (ptrdiff_t)copied : -(ptrdiff_t)(copied + size);
    if (!remote_copy(self->task, middle + from, at + (uintptr_t)from, size)) {
      break;
    }
    copied += size;
    while (length < copied &&
           is_text(*(upwards ? middle + length : middle - length - 1))) {
      length++;
    }
  }
  return length;
}

static void check_time(search *self) {
  if (!self->is_over && remote_now() > self->deadline) {
    self->is_over = self->texts->gave_up = true;
  }
}

static void try_around(search *self, uintptr_t at) {
  size_t before = extend(self, at, false);
  size_t after = extend(self, at, true);
  self->resume = at + after;
  self->has_found = self->is_over = offer(
      self->texts, self->query, self->around + REACH - before, before + after);
  check_time(self);
}

static void search_run(search *self, uintptr_t start, size_t size) {
  /* A word may lie across the end. */
  if (remote_copy(self->task, self->piece, start, size + LONGEST_WORD)) {
    size += LONGEST_WORD;
  } else if (!remote_copy(self->task, self->piece, start, size)) {
    return;
  }
  const char *word = self->query->words[0];
  size_t length = strnlen(word, LONGEST_WORD);
  const char *end = self->piece + size;
  for (const char *at = self->piece;
       !self->is_over && (at = memmem(at, (size_t)(end - at), word, length));
       at++) {
    uintptr_t address = start + (uintptr_t)(at - self->piece);
    if (address >= self->resume) {
      try_around(self, address);
    }
  }
}

/* Reading any other page would make the process fetch it, or make it. */
static void search_resident(search *self, uintptr_t start, size_t count) {
  uint64_t entries[PIECE_PAGES] = {0};
  off_t place = (off_t)(start / REMOTE_PAGE * sizeof *entries);
  if (pread(self->pages, entries, count * sizeof *entries, place) < 0) {
    return;
  }
  for (size_t first = 0, end = 0; first < count && !self->is_over;
       first = end + 1) {
    for (end = first; end < count && entries[end] >> 63;) {
      end++;
    }
    if (end > first) {
      search_run(self, start + first * REMOTE_PAGE,
                 (end - first) * REMOTE_PAGE);
    }
  }
}

static void search_mapping(search *self, const remote_mapping *mapping) {
  self->resume = 0;
  for (uintptr_t at = mapping->start; at < mapping->end && !self->is_over;
       at += PIECE) {
    size_t size = mapping->end - at < PIECE ? mapping->end - at : PIECE;
    search_resident(self, at, size / REMOTE_PAGE);
    check_time(self);
  }
}

/* The small ones first, since the large ones hold the application's data. */
static void search_all(search *self, const remote_maps *maps) {
  for (size_t least = 0, most = (size_t)4 << 20; least < most;
       least = most, most = most < SIZE_MAX / 16 ? most * 16 : most) {
    for (size_t index = 0; index < maps->count; index++) {
      const remote_mapping *mapping = &maps->items[index];
      size_t size = mapping->end - mapping->start;
      if (size > least && size <= most && mapping->is_readable &&
          !mapping->is_shared) {
        search_mapping(self, mapping);
      }
    }
  }
}

static int64_t time_left(remote_texts *texts, int64_t now) {
  texts->first_search = texts->first_search != 0 ? texts->first_search : now;
  int64_t left = FIRST_ALLOWANCE + (now - texts->first_search) / LATER_SHARE -
                 texts->spent_ns;
  return left < LONGEST_SEARCH ? left : LONGEST_SEARCH;
}

bool remote_search_texts(remote_texts *texts, const remote_maps *maps,
                         remote_task task, const remote_query *query) {
  if (try_kept(texts, query)) {
    return true;
  }
  search *self = malloc(sizeof *self);
  if (self == NULL) {
    return false;
  }
  int64_t started = remote_now();
  self->texts = texts;
  self->query = query;
  self->task = task.id;
  self->pages = remote_open_entry(task, "pagemap", O_RDONLY);
  self->deadline = started + time_left(texts, started);
  self->is_over = self->has_found = false;
  if (self->pages >= 0) {
    search_all(self, maps);
    close(self->pages);
  }
  bool has_found = self->has_found;
  free(self);
  texts->spent_ns += remote_now() - started;
  return has_found;
}

void remote_free_texts(remote_texts *texts) {
  for (size_t index = 0; index < REMOTE_KEPT_TEXTS; index++) {
    free(texts->kept[index].bytes);
  }
}
