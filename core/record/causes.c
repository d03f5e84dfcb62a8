#include "record/causes.h"

#include "base/bounds.h"

enum {
  MOST_CAUSES = 64,
  USUAL_FRAMES = 512,
  MOST_FRAMES = 1 << 16 /* in all but the newest: deep stacks leave sooner */
};

typedef struct cause {
  lineprof_frame *frames; /* the last is the collector's row */
  size_t depth;
  size_t capacity;
  int64_t bytes;
} cause;

typedef struct lp_causes {
  cause all[MOST_CAUSES]; /* the newest first */
  size_t count;
  size_t frame_count; /* that they have room for */
  int64_t horizon;    /* no more than their bytes */
  uint32_t draw;
} lp_causes;

static cause take_oldest(lp_causes *causes) {
  cause oldest = causes->all[--causes->count];
  causes->frame_count -= oldest.capacity;
  return oldest;
}

static void drop_oldest(lineprof_recorder *recorder, lp_causes *causes) {
  lineprof_resize(recorder, take_oldest(causes).frames, 0);
}

void lp_causes_forget(lineprof_recorder *recorder) {
  while (recorder->causes != NULL && recorder->causes->count > 0) {
    drop_oldest(recorder, recorder->causes);
  }
}

/*
 * The oldest cause's block is used again if it can be. A large request makes
 * malloc merge its lists of small blocks, which slows the program's own.
 */
static cause make_room(lineprof_recorder *recorder, lp_causes *causes,
                       size_t depth) {
  cause room = causes->count == MOST_CAUSES ? take_oldest(causes) : (cause){0};
  if (room.capacity < depth || room.capacity > 2 * depth + USUAL_FRAMES) {
    lineprof_resize(recorder, room.frames, 0);
    room.capacity = depth + depth / 2;
    room.frames =
        lineprof_resize(recorder, NULL, room.capacity * sizeof *room.frames);
  }
  return room;
}

static cause copy_trace(lineprof_recorder *recorder, lp_causes *causes,
                        int64_t bytes) {
  const lp_trace *trace = &recorder->trace;
  cause copy = make_room(recorder, causes, trace->depth + 1);
  copy.depth = trace->depth + 1;
  copy.bytes = bytes;
  if (copy.frames != NULL) {
    for (size_t index = 0; index < trace->depth; index++) {
      copy.frames[index] = trace->frames[index];
    }
    copy.frames[trace->depth] =
        (lineprof_frame){.function = recorder->rows[LINEPROF_ROW_COLLECTOR]};
  }
  return copy;
}

void lp_causes_add(lineprof_recorder *recorder, int64_t bytes,
                   int64_t horizon) {
  if (recorder->causes == NULL) {
    recorder->causes = lp_recorder_allocate(recorder, 1, sizeof(lp_causes));
  }
  lp_causes *causes = recorder->causes;
  cause added =
      causes != NULL ? copy_trace(recorder, causes, bytes) : (cause){0};
  if (added.frames == NULL) {
    return;
  }
  while (causes->frame_count > MOST_FRAMES) {
    drop_oldest(recorder, causes);
  }
  memmove(causes->all + 1, causes->all, causes->count++ * sizeof added);
  causes->all[0] = added;
  causes->frame_count += added.capacity;
  int64_t known = 0;
  for (size_t index = 0; index < causes->count; index++) {
    known += causes->all[index].bytes;
  }
  causes->horizon = lp_smaller(horizon, known);
}

/* Steps of the golden ratio cover the horizon more evenly than chance would. */
static size_t draw(lp_causes *causes) {
  causes->draw += UINT32_C(0x9e3779b9);
  double byte = causes->draw * 0x1p-32 * (double)causes->horizon;
  size_t index = 0;
  while (index + 1 < causes->count &&
         (byte -= (double)causes->all[index].bytes) >= 0) {
    index++;
  }
  return index;
}

bool lp_causes_book(lineprof_recorder *recorder, lineprof_sample sample) {
  lp_causes *causes = recorder->causes;
  if (causes == NULL || causes->count == 0 || sample.count <= 0) {
    return false;
  }
  int64_t counts[MOST_CAUSES] = {0};
  for (int64_t drawn = 0; drawn < sample.count; drawn++) {
    counts[draw(causes)]++;
  }
  for (size_t index = 0; sample.count > 0; index++) {
    const cause *blamed = &causes->all[index];
    int64_t time_ns = counts[index] == sample.count
                          ? sample.time_ns
                          : sample.time_ns / sample.count * counts[index];
    if (counts[index] > 0) {
      lineprof_add_stack(recorder, blamed->frames, blamed->depth, time_ns,
                         counts[index]);
    }
    sample.time_ns -= time_ns;
    sample.count -= counts[index];
  }
  return true;
}
