#include "cli/attaching.h"

#include "base/arena.h"
#include "os/clock.h"

#include <stdlib.h>
#include <string.h>

enum { DURATION, CHILDREN, NO_STOP, FLAG_COUNT };

static const lp_flag shared_flags[FLAG_COUNT] = {
    [DURATION] = {"duration", 'd', "SECONDS", NULL, "end after this long"},
    [CHILDREN] = {"children", 0, NULL, NULL,
                  "add its descendants, those that start later too"},
    [NO_STOP] = {"no_stop", 0, NULL, NULL,
                 "never stop a thread; lines are then approximate"}};

size_t lp_list_attaching_flags(lp_flag *flags, const char *const *options) {
  size_t count = FLAG_COUNT;
  memcpy(flags, shared_flags, sizeof shared_flags);
  for (; *options != NULL; options++) {
    size_t index = 0;
    while (lineprof_describe_option(index++, &flags[count]) &&
           strcmp(flags[count].name, *options) != 0) {
    }
    /* Here a profile is named after a process, and not after a script. */
    if (strcmp(*options, "out") == 0) {
      flags[count].help = "save the profile as FILE instead of "
                          "PROGRAM.PID.lineprof";
    }
    count++;
  }
  return count;
}

bool lp_read_seconds(const lp_choice *choice, int64_t *time_ns,
                     lineprof_error *error) {
  char *rest = NULL;
  double seconds = strtod(choice->value, &rest);
  if (*rest != '\0' || !(seconds >= 0.01 && seconds <= 1e9)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "bad value '%.200s' for --%s; use a number of seconds "
                         "from 0.01 up",
                         choice->value, choice->name);
  }
  *time_ns = (int64_t)(seconds * (double)LP_SECOND);
  return true;
}

static bool read_choice(lp_attaching *attaching, const lp_choice *choice,
                        lineprof_error *error) {
  if (strcmp(choice->name, shared_flags[DURATION].name) == 0) {
    return lp_read_seconds(choice, &attaching->duration_ns, error);
  }
  if (strcmp(choice->name, shared_flags[CHILDREN].name) == 0) {
    return attaching->plan.has_children = true;
  }
  if (strcmp(choice->name, shared_flags[NO_STOP].name) == 0) {
    return attaching->plan.never_stops = true;
  }
  return lineprof_options_set(attaching->options, choice->name, choice->value,
                              error);
}

bool lp_read_attaching(lp_attaching *attaching, const lp_arguments *arguments,
                       const char *own, lineprof_error *error) {
  *attaching = (lp_attaching){.options = lineprof_options_new(NULL)};
  bool read = attaching->options != NULL || lp_out_of_memory(error);
  for (size_t index = 0; read && index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    read = (own != NULL && strcmp(choice->name, own) == 0) ||
           read_choice(attaching, choice, error);
  }
  return read;
}

long lp_process_named(const char *word) {
  size_t digits = strspn(word, "0123456789");
  return word[digits] == '\0' && digits < 10 ? strtol(word, NULL, 10) : 0;
}

int64_t lp_end_of(const lp_attaching *attaching) {
  return attaching->duration_ns > 0 ? lp_wall_time() + attaching->duration_ns
                                    : INT64_MAX;
}
