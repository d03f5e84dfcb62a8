#include "cli/watch.h"

#include "base/bounds.h"
#include "cli/installation.h"
#include "options/options.h"
#include "os/command_line.h"
#include "profile/profile.h"

#include <signal.h>
#include <string.h>

/* What stopping and waking cost the target, on a virtual machine. */
#define UNSEEN_COST (100 * LP_MICROSECOND)

/*
 * The pace keeps a cost to 2% of the time. Weighted so, the stops get 1% and
 * our own work 10%.
 */
enum { HOLD_PERCENT = 200, OWN_PERCENT = 20, SMOOTHING = 8 };

#define SHORTEST_IDLE_WAIT LP_MILLISECOND
#define LONGEST_IDLE_WAIT (50 * LP_MILLISECOND)

/* A round that is later than this was kept from running, as by Ctrl-Z. */
#define LATENESS (100 * LP_MILLISECOND)

bool lp_watch_start(lp_watch *watch, lp_remote_plan plan,
                    lineprof_options *options, lineprof_error *error) {
  lp_arena *arena = &options->arena;
  lp_installation installation;
  *watch = (lp_watch){.options = options};
  if (!lp_find_installation(&installation, arena, error)) {
    return false;
  }
  plan.options = options;
  if (!(plan.folder = lp_library_path(&installation, "remote")) ||
      !(watch->command = lp_command_line_of(plan.process, arena))) {
    return lp_out_of_memory(error);
  }
  signal(SIGCHLD, SIG_DFL);
  watch->remote = lp_remote_open(&plan, error);
  watch->is_held = lp_options_signal(options) != 0;
  watch->started = watch->due = lp_wall_time();
  watch->last_round = watch->next_round = watch->started;
  watch->delay_until = watch->due + lp_options_number(options, LP_OPTION_DELAY);
  watch->next_save =
      watch->delay_until + lp_options_number(options, LP_OPTION_EVERY);
  lp_pace_start(&watch->pace, lp_options_number(options, LP_OPTION_RATE));
  return watch->remote != NULL;
}

void lp_watch_stop(lp_watch *watch) {
  lp_remote_close(watch->remote);
  watch->remote = NULL;
}

bool lp_watch_set_outputs(lp_watch *watch, const char *name,
                          lineprof_error *error) {
  lp_destination *destination = &watch->destination;
  watch->options->from_environment = true;
  if (!lp_destination_start(destination, watch->options, name, error)) {
    return false;
  }
  destination->path = destination->plain_path;
  destination->listing = destination->plain_listing;
  return lp_destination_check(destination, error);
}

/* ---- Sampling ---------------------------------------------------------- */

/* Being preempted once, or meeting a new function, is no lasting cost. */
static void smooth(int64_t *usual_ns, int64_t cost_ns) {
  int64_t limit = 4 * *usual_ns + 100 * LP_MICROSECOND;
  *usual_ns += (lp_smaller(cost_ns, limit) - *usual_ns) / SMOOTHING;
}

/* It must not follow what the last round saw, or that would weigh more. */
static int64_t choose_interval(lp_watch *watch, const lp_remote_round *round,
                               int64_t own_ns) {
  if (round->held_ns > 0) {
    smooth(&watch->held_ns, round->held_ns + UNSEEN_COST);
  }
  smooth(&watch->own_ns, own_ns);
  int64_t percent = watch->pace.rate > 0 ? 100 : HOLD_PERCENT;
  lp_pace_add_cost(
      &watch->pace,
      lp_larger(watch->held_ns * percent, watch->own_ns * OWN_PERCENT) / 100);
  return lp_pace_jitter(&watch->pace, watch->pace.interval);
}

/* A launcher's command line says less than that of the process with Lua. */
static void note_runner(lp_watch *watch) {
  long runner = watch->has_runner ? 0 : lp_remote_first_runner(watch->remote);
  const char *command =
      runner != 0 ? lp_command_line_of(runner, &watch->options->arena) : NULL;
  watch->has_runner |= runner != 0;
  if (command != NULL && *command != '\0') {
    watch->command = command;
  }
}

static bool take_round(lp_watch *watch, int64_t now, bool is_on,
                       lineprof_error *error) {
  int64_t passed = now - watch->last_round;
  int64_t lateness = now - watch->next_round;
  watch->skipped_ns += !is_on ? passed : lateness > LATENESS ? lateness : 0;
  watch->last_round = now;
  int64_t own_ns = lp_own_cpu_time();
  lp_remote_round round;
  if (!is_on) {
    lp_remote_follow(watch->remote, &round);
  } else if (!lp_remote_sample(watch->remote, watch->skipped_ns, &round,
                               error)) {
    return false;
  }
  int64_t interval = lp_smaller(SHORTEST_IDLE_WAIT + (now - watch->started) / 8,
                                LONGEST_IDLE_WAIT);
  if (is_on) {
    watch->skipped_ns = 0;
    note_runner(watch);
  }
  if (is_on && !round.is_idle) {
    lp_pace_add_time(&watch->pace, passed);
    interval = choose_interval(watch, &round, lp_own_cpu_time() - own_ns);
  }
  watch->is_over = round.is_over;
  watch->has_lua = !round.is_idle;
  watch->next_round = lp_wall_time() + interval;
  return true;
}

/* A thread that was late is let go after the round, which so passes it over. */
bool lp_watch_step(lp_watch *watch, lineprof_error *error) {
  int64_t now = lp_wall_time();
  bool is_on = !watch->is_held && now >= watch->delay_until;
  bool is_well =
      now < watch->next_round || take_round(watch, now, is_on, error);
  watch->is_urgent = !lp_remote_settle(watch->remote, is_on);
  watch->due = watch->is_urgent ? lp_smaller(watch->next_round,
                                             lp_wall_time() + LP_MILLISECOND)
                                : watch->next_round;
  return is_well;
}

/* ---- Saving ------------------------------------------------------------ */

static bool add_notes(lineprof_profile *profile, const lp_remote_facts *facts) {
  const char **notes = lp_arena_array(
      &profile->arena, profile->note_count + facts->note_count, sizeof *notes);
  if (notes == NULL) {
    return false;
  }
  profile->notes =
      memcpy(notes, profile->notes, profile->note_count * sizeof *notes);
  bool copied = true;
  for (size_t index = 0; copied && index < facts->note_count; index++) {
    copied = (notes[profile->note_count++] =
                  lp_arena_string(&profile->arena, facts->notes[index]));
  }
  return copied;
}

/* The recorder has described this process, and not the one that ran. */
lineprof_profile *lp_watch_snapshot(lp_watch *watch, lineprof_error *error) {
  lineprof_profile *profile =
      lineprof_recorder_snapshot(lp_remote_recorder(watch->remote), error);
  if (profile == NULL) {
    return NULL;
  }
  lp_remote_facts facts;
  lp_remote_describe(watch->remote, &facts);
  profile->user_ns = facts.user_ns;
  profile->system_ns = facts.system_ns;
  profile->overhead_ns += facts.held_ns;
  profile->elapsed_ns += facts.held_ns;
  profile->incomplete |= facts.is_incomplete;
  if (!(profile->command = lp_arena_string(&profile->arena, watch->command)) ||
      !(profile->runtime = lp_arena_string(&profile->arena, facts.runtime)) ||
      !add_notes(profile, &facts)) {
    lineprof_profile_free(profile);
    lp_out_of_memory(error);
    return NULL;
  }
  return profile;
}

bool lp_watch_is_save_due(const lp_watch *watch) {
  return watch->options->values[LP_OPTION_EVERY] != NULL && !watch->is_held &&
         !watch->is_urgent && lp_wall_time() >= watch->next_save;
}

void lp_watch_save(lp_watch *watch) {
  lineprof_error error;
  if (lp_remote_has_seen_lua(watch->remote, NULL)) {
    lineprof_profile *profile = lp_watch_snapshot(watch, &error);
    bool saved = profile != NULL &&
                 lp_destination_save(&watch->destination, profile, &error);
    if (!saved && !watch->save_failed) {
      lineprof_warn("a snapshot was not saved: ", error.message);
    }
    watch->save_failed = !saved;
    lineprof_profile_free(profile);
  }
  watch->next_save =
      lp_wall_time() + lp_options_number(watch->options, LP_OPTION_EVERY);
}

bool lp_watch_finish(lp_watch *watch) {
  lineprof_error error;
  lineprof_profile *profile = lp_watch_snapshot(watch, &error);
  bool saved = lp_destination_finish(&watch->destination, profile, &error);
  lineprof_profile_free(profile);
  return saved;
}
