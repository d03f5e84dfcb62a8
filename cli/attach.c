/* `lineprof attach`: records a process that is already running. */
#include "cli/command.h"

#include "base/bounds.h"
#include "cli/attaching.h"
#include "cli/events.h"
#include "cli/watch.h"
#include "options/options.h"
#include "os/files.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

/* When to remark that no script has run. */
#define PATIENCE (3 * LP_SECOND)

static size_t list_flags(lp_flag *flags) {
  static const char *const options[] = {"out",         "listing",   "quiet",
                                        "clock",       "rate",      "every",
                                        "max_sources", "max_paths", NULL};
  return lp_list_attaching_flags(flags, options);
}

static void write_details(FILE *out) {
  fputs("The process needs no preparation: any Lua from 5.1 to 5.5 will do, "
        "shared or\nstatic, stripped or not. Recording ends with the duration, "
        "Ctrl-C or the\nprocess. The profile has sampled times and no counts. "
        "Reading a process takes\nthe same permission as a debugger.\n",
        out);
}

/* A process chooses its own name, so only plain characters are kept. */
static const char *name_profile(long process, lp_arena *arena) {
  char name[32] = "";
  char path[48];
  snprintf(path, sizeof path, "/proc/%ld/comm", process);
  lp_read_file(path, name, sizeof name - 1);
  name[strcspn(name, "\n")] = '\0';
  for (char *at = name; *at != '\0'; at++) {
    if (!isalnum((unsigned char)*at) && (at == name || !strchr(".-", *at))) {
      *at = '_';
    }
  }
  return lp_arena_format(arena, "%s.%ld", name, process);
}

static void say(const lp_watch *watch, const char *message) {
  if (watch->options->values[LP_OPTION_QUIET] == NULL && message != NULL) {
    lineprof_warn("", message);
  }
}

static bool record(lp_watch *watch, const lp_attaching *attaching,
                   lp_events *events, lineprof_error *error) {
  int64_t end = lp_end_of(attaching);
  int64_t remark_at = lp_wall_time() + PATIENCE;
  lp_event event = LP_EVENT_TIME;
  while (event != LP_EVENT_END && lp_wall_time() < end) {
    if (!lp_watch_step(watch, error)) {
      return false;
    }
    if (watch->is_over) {
      say(watch, "the process has ended");
      break;
    }
    if (lp_watch_is_save_due(watch)) {
      lp_watch_save(watch);
    }
    if (lp_wall_time() >= remark_at && !watch->is_urgent) {
      remark_at = INT64_MAX;
      lineprof_error why;
      if (!lp_remote_has_seen_lua(watch->remote, &why)) {
        say(watch,
            lp_arena_format(&watch->options->arena, "so far, %s", why.message));
      }
    }
    events->must_not_suspend = watch->is_urgent;
    event = lp_await_event(events, lp_smaller(watch->due, end));
    if (event == LP_EVENT_SUSPEND) {
      lp_suffer(SIGTSTP);
    }
  }
  return lp_remote_has_seen_lua(watch->remote, error);
}

static bool attach(lp_watch *watch, const lp_attaching *attaching,
                   lineprof_error *error) {
  lp_arena *arena = &attaching->options->arena;
  long process = attaching->plan.process;
  const char *name = name_profile(process, arena);
  lp_events events;
  if (name == NULL) {
    return lp_out_of_memory(error);
  }
  if (!lp_events_start(&events, error) ||
      !lp_watch_start(watch, attaching->plan, attaching->options, error) ||
      !lp_watch_set_outputs(watch, name, error)) {
    return false;
  }
  say(watch, lp_arena_format(
                 arena, "recording process %ld; Ctrl-C ends the recording%s",
                 process, attaching->duration_ns ? " early" : ""));
  return record(watch, attaching, &events, error) &&
         (lp_watch_finish(watch) ||
          lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                        "there is no profile; choose another file with -o"));
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  long process = arguments->operand_count == 1
                     ? lp_process_named(arguments->operands[0])
                     : 0;
  if (process == 0) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "attach needs the id of one process, as in 'lineprof attach "
                  "1234'; 'pgrep -o NAME' finds a server's first, and "
                  "--children adds its workers");
    return LP_EXIT_TROUBLE;
  }
  lp_attaching attaching;
  lp_watch watch = {0};
  bool done = lp_read_attaching(&attaching, arguments, NULL, error);
  attaching.plan.process = process;
  done = done && attach(&watch, &attaching, error);
  lp_watch_stop(&watch);
  lineprof_options_free(attaching.options);
  return done ? LP_EXIT_SUCCESS : LP_EXIT_TROUBLE;
}

const lp_command lp_attach_command = {
    .name = "attach",
    .operands = "PID",
    .summary = "Profile a process that is already running",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
