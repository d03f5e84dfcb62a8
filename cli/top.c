/* `lineprof top`: the hottest lines of a process, or of a changing profile. */
#include "cli/command.h"

#include "base/bounds.h"
#include "cli/attaching.h"
#include "cli/board.h"
#include "cli/events.h"
#include "cli/watch.h"
#include "os/files.h"

#include <signal.h>
#include <string.h>

#define FIRST_FRAME (300 * LP_MILLISECOND)
#define LOOK_AT_FILE (50 * LP_MILLISECOND)

static const lp_flag interval_flag = {"interval", 'i', "SECONDS", "1",
                                      "the time between frames"};

typedef struct viewer {
  lp_attaching attaching;
  int64_t interval_ns;
  const char *path; /* of the file that it follows, or NULL */
  lp_file_stamp stamp;
  lp_watch watch;
  lp_events events;
  lp_screen screen;
  lp_trend trend;
  lineprof_profile *profile; /* the latest */
  lineprof_error remark;     /* what is wrong for now, if it has a status */
} viewer;

static size_t list_flags(lp_flag *flags) {
  static const char *const options[] = {"clock", "rate", NULL};
  flags[0] = interval_flag;
  return 1 + lp_list_attaching_flags(flags + 1, options);
}

static void write_details(FILE *out) {
  fputs("With PID it samples that process, as attach does. With FILE it "
        "follows a\nprofile that the option 'every' keeps rewriting, from any "
        "engine or runtime.\nRows are in the order of 'now', their share of "
        "the last few frames; 'all' is\nof the whole recording. The key q or "
        "Ctrl-C ends it. Without a terminal it\nprints one plain frame after "
        "another.\n",
        out);
}

/* ---- Profiles ---------------------------------------------------------- */

static bool replace_profile(viewer *self, lineprof_profile *profile) {
  if (profile != NULL) {
    lineprof_profile_free(self->profile);
    self->profile = profile;
  }
  return profile != NULL;
}

static bool has_file_changed(viewer *self) {
  lp_file_stamp stamp = lp_stamp_file(self->path);
  return memcmp(&stamp, &self->stamp, sizeof stamp) != 0;
}

static bool load_file(viewer *self, lineprof_error *error) {
  self->stamp = lp_stamp_file(self->path);
  return replace_profile(self, lineprof_profile_load(self->path, error));
}

/* A file that cannot be read may be half written, so the last one stays. */
static bool refresh(viewer *self, lineprof_error *error) {
  self->remark.status = LINEPROF_OK;
  if (self->path != NULL) {
    load_file(self, &self->remark);
    return true;
  }
  lp_remote_has_seen_lua(self->watch.remote, &self->remark);
  return replace_profile(self, lp_watch_snapshot(&self->watch, error));
}

/* ---- Frames ------------------------------------------------------------ */

static bool draw(viewer *self, lineprof_error *error) {
  const char *remark = self->remark.status ? self->remark.message : NULL;
  return self->profile == NULL || lp_draw_board(&self->screen, &self->trend,
                                                self->profile, remark, error);
}

static void take_screen(viewer *self) {
  lp_screen_open(&self->screen);
  self->events.reads_keys = self->screen.has_keys;
}

static bool answer(viewer *self, lp_event event, lineprof_error *error) {
  if (event == LP_EVENT_SUSPEND) {
    lp_screen_close(&self->screen);
    lp_suffer(SIGTSTP);
    take_screen(self);
  }
  return event == LP_EVENT_TIME || !self->screen.is_terminal ||
         self->watch.is_urgent || draw(self, error);
}

static bool show(viewer *self, lineprof_error *error) {
  bool is_file = self->path != NULL;
  int64_t end = lp_end_of(&self->attaching);
  int64_t due =
      lp_wall_time() + lp_smaller(self->interval_ns, is_file ? 0 : FIRST_FRAME);
  bool is_well = draw(self, error);
  for (lp_event event = LP_EVENT_TIME; is_well && event != LP_EVENT_END;) {
    if (!answer(self, event, error) ||
        (!is_file && !lp_watch_step(&self->watch, error))) {
      return false;
    }
    int64_t now = lp_wall_time();
    bool is_last = now >= end || self->watch.is_over;
    self->events.must_not_suspend = self->watch.is_urgent;
    /* Writing a frame blocks if nobody reads it. */
    bool is_due = now >= due && !self->watch.is_urgent;
    if ((is_due || is_last) && (!is_file || has_file_changed(self))) {
      is_well = refresh(self, error) && draw(self, error);
      due = lp_wall_time() + self->interval_ns;
    }
    int64_t next = is_file                 ? now + LOOK_AT_FILE
                   : self->watch.is_urgent ? self->watch.due
                                           : lp_smaller(self->watch.due, due);
    event = is_last ? LP_EVENT_END
                    : lp_await_event(&self->events, lp_smaller(next, end));
  }
  return is_well;
}

/* ---- The command ------------------------------------------------------- */

static bool read_flags(viewer *self, const lp_arguments *arguments,
                       lineprof_error *error) {
  bool read =
      lp_read_attaching(&self->attaching, arguments, interval_flag.name, error);
  self->interval_ns = LP_SECOND;
  for (size_t index = 0; read && index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    if (strcmp(choice->name, interval_flag.name) == 0) {
      read = lp_read_seconds(choice, &self->interval_ns, error);
    } else if (self->path != NULL && strcmp(choice->name, "duration") != 0) {
      read = lineprof_fail(error, LINEPROF_ERROR_USAGE,
                           "with a file, top takes only --interval and "
                           "--duration; the rest are for a process");
    }
  }
  return read;
}

static bool start(viewer *self, const lp_arguments *arguments,
                  lineprof_error *error) {
  if (arguments->operand_count != 1) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "top needs the id of one process, or one profile, as "
                         "in 'lineprof top 1234'");
  }
  long process = lp_process_named(arguments->operands[0]);
  self->path = process == 0 ? arguments->operands[0] : NULL;
  if (!read_flags(self, arguments, error)) {
    return false;
  }
  self->attaching.plan.process = process;
  return (self->path != NULL
              ? load_file(self, error)
              : lp_watch_start(&self->watch, self->attaching.plan,
                               self->attaching.options, error)) &&
         lp_events_start(&self->events, error);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  viewer self = {0};
  bool is_well = start(&self, arguments, error);
  if (is_well) {
    take_screen(&self);
    is_well = show(&self, error);
    lp_screen_close(&self.screen);
  }
  /* The last frame would otherwise vanish with the process. */
  if (is_well && self.watch.is_over) {
    bool was_terminal = self.screen.is_terminal;
    self.screen = (lp_screen){0};
    is_well = !was_terminal || draw(&self, error);
    lineprof_warn("", "the process has ended");
  }
  lineprof_profile_free(self.profile);
  lp_trend_free(&self.trend);
  lp_watch_stop(&self.watch);
  lineprof_options_free(self.attaching.options);
  return is_well ? LP_EXIT_SUCCESS : LP_EXIT_TROUBLE;
}

const lp_command lp_top_command = {
    .name = "top",
    .operands = "PID|FILE",
    .summary = "Show the hottest lines and functions live",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
