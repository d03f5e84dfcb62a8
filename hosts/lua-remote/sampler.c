#include "sampler.h"

#include <stdlib.h>
#include <string.h>

enum {
  RED_ZONE = 128,         /* under the stack pointer, and yet in use */
  GROWTH = 32 << 10,      /* how much deeper a running thread may be by now */
  MOST_REFUSALS = 8,      /* in a row; fewer may be another lineprof's stops */
  LOOKS_PER_SEARCH = 32,  /* for Lua on a stack other than the known one */
  LOOKS_BEFORE_STOPS = 24 /* for signs that a stop would do harm */
};

#define PAUSE_BETWEEN_LOOKS (50 * REMOTE_MICROSECOND)
#define LONG_WATCH (200 * REMOTE_MILLISECOND)
#define LONGEST_DEBT (300 * REMOTE_MILLISECOND)
#define DELICATE_FOR (10 * REMOTE_SECOND)

/* A sample that takes longer has been looking for names or source. */
#define LONGEST_SAMPLE (2 * REMOTE_MILLISECOND)

typedef struct visit {
  remote_sampler *sampler;
  remote_process *process;
  remote_thread *thread;
} visit;

typedef enum outcome {
  WHOLE,
  TORN,
  MISSED /* nothing was learnt, and the time waits for the next sample */
} outcome;

/* ---- Reading ----------------------------------------------------------- */

/* Above the first stack's start are only arguments and the environment. */
static uintptr_t stack_end(const visit *self, const remote_mapping *mapping,
                           uintptr_t stack) {
  uintptr_t first = self->process->life.first_stack;
  return stack <= first && first < mapping->end ? first : mapping->end;
}

static bool copy_window(const visit *self, uintptr_t stack, size_t margin) {
  remote_window *window = &self->sampler->window;
  const remote_mapping *mapping =
      remote_find_mapping(&self->process->maps, stack);
  if (mapping == NULL || !mapping->is_writable) {
    return false;
  }
  uintptr_t floor = mapping->start < stack ? mapping->start : stack;
  uintptr_t start = stack - floor > margin ? stack - margin : floor;
  window->start = start - start % sizeof *window->words;
  size_t count =
      (stack_end(self, mapping, stack) - window->start) / sizeof *window->words;
  window->count = count < REMOTE_WINDOW_WORDS ? count : REMOTE_WINDOW_WORDS;
  return remote_copy(self->process->task.id, window->words, window->start,
                     window->count * sizeof *window->words);
}

static outcome copy_stack(const visit *self, size_t margin,
                          const lineprof_registers *registers) {
  remote_sampler *sampler = self->sampler;
  remote_process *process = self->process;
  remote_suspects *suspects = &sampler->suspects;
  sampler->window.registers = registers;
  if (!copy_window(self, self->thread->stack, margin)) {
    return MISSED;
  }
  remote_cache_begin(sampler->commons.cache, process->task.id);
  remote_list_suspects(&sampler->window, &process->maps, suspects);
  remote_gather(process->task.id, suspects->heads, suspects->addresses,
                suspects->count, REMOTE_HEAD_BYTES);
  remote_find_chain(&sampler->window, suspects, &sampler->versions,
                    &process->target, &sampler->chain);
  sampler->tally.strangers += sampler->chain.has_stranger;
  return remote_copy_calls(&sampler->trace, &sampler->chain, &sampler->versions,
                           &process->target)
             ? WHOLE
             : TORN;
}

static outcome describe(const visit *self, outcome copied,
                        const lineprof_registers *registers) {
  remote_sampler *sampler = self->sampler;
  if (copied != WHOLE) {
    return copied;
  }
  remote_position position = {.registers = registers};
  if (registers != NULL) {
    position.lua =
        remote_lua_at(self->process, registers->values[registers->count - 1]);
  }
  int64_t started = remote_now();
  bool is_whole = remote_describe_calls(
      &sampler->trace, &sampler->versions, &self->process->target,
      registers != NULL ? &position : NULL, sampler->commons.recorder);
  /* Or else one sample would stand for all of that time. */
  int64_t taken = remote_now() - started;
  sampler->blind_ns += taken > LONGEST_SAMPLE ? taken : 0;
  return is_whole ? WHOLE : TORN;
}

/* ---- Booking ----------------------------------------------------------- */

static lineprof_frame row(const visit *self, lineprof_row kind) {
  return (lineprof_frame){
      .function = lineprof_row_function(self->sampler->commons.recorder, kind)};
}

static void pay(const visit *self, const lineprof_frame *frames, size_t depth,
                remote_debt *debt) {
  if (debt->time_ns > 0) {
    lineprof_add_stack(self->sampler->commons.recorder, frames, depth,
                       debt->time_ns, debt->looks);
  }
  *debt = (remote_debt){0};
}

static void pay_outside(const visit *self, remote_debt *debt,
                        remote_activity activity) {
  lineprof_frame waiting = row(self, LINEPROF_ROW_WAITING);
  pay(self, &waiting, activity == REMOTE_WAIT, debt);
}

static void note_lua(const visit *self) {
  remote_thread *thread = self->thread;
  if (!thread->runs_lua) {
    thread->runs_lua = true;
    pay_outside(self, &thread->early[REMOTE_WORK], REMOTE_WORK);
    pay_outside(self, &thread->early[REMOTE_WAIT], REMOTE_WAIT);
  }
}

/* A wait's frames have room for one more. */
static void book(const visit *self, lineprof_frame *frames, size_t depth,
                 remote_activity activity) {
  remote_thread *thread = self->thread;
  remote_debt *debt = &thread->debts[activity];
  debt->looks = 1;
  if (depth > 0) {
    note_lua(self);
    self->sampler->tally.whole++;
    frames[depth] = row(self, LINEPROF_ROW_WAITING);
    pay(self, frames, depth + (activity == REMOTE_WAIT), debt);
  } else if (thread->runs_lua) {
    pay_outside(self, debt, activity);
  } else {
    thread->early[activity].time_ns += debt->time_ns;
    thread->early[activity].looks++;
    *debt = (remote_debt){0};
  }
}

static void conclude(const visit *self, outcome result,
                     remote_activity activity) {
  remote_trace *trace = &self->sampler->trace;
  if (result == WHOLE) {
    book(self, trace->frames, trace->depth, activity);
  } else if (result == TORN) {
    lineprof_frame torn = row(self, LINEPROF_ROW_TORN);
    self->sampler->tally.torn++;
    pay(self, &torn, 1, &self->thread->debts[activity]);
  }
}

/* Whether its time in the queue is over a fifth of that on a processor. */
static void note_crowding(remote_thread *thread, remote_schedule schedule) {
  enum { LOOKS_REMEMBERED = 32, RUNNING_PER_QUEUED = 5 };
  thread->crowding_ns +=
      (schedule.queued_ns - thread->schedule.queued_ns) * RUNNING_PER_QUEUED -
      (schedule.cpu_ns - thread->schedule.cpu_ns) -
      thread->crowding_ns / LOOKS_REMEMBERED;
}

/* Adds the time since the last look to a debt. */
static void pass_time(const visit *self, remote_schedule schedule,
                      remote_activity activity) {
  const remote_sampler *sampler = self->sampler;
  remote_thread *thread = self->thread;
  int64_t now = remote_now();
  int64_t all = now - thread->looked_at;
  int64_t seen = all - (sampler->blind_ns - thread->blind_ns);
  if (thread->looks++ > 0 && seen > 0) {
    note_crowding(thread, schedule);
    double cpu = (double)(schedule.cpu_ns - thread->schedule.cpu_ns);
    thread->debts[sampler->counts_cpu ? REMOTE_WORK : activity].time_ns +=
        sampler->counts_cpu ? (int64_t)(cpu * (double)seen / (double)all)
                            : seen;
  }
  thread->looked_at = now;
  thread->blind_ns = sampler->blind_ns;
  thread->schedule = schedule;
}

/* ---- A thread that sleeps ---------------------------------------------- */

static bool is_same(remote_schedule one, remote_schedule other) {
  return one.cpu_ns == other.cpu_ns && one.turns == other.turns;
}

static void note_call(const visit *self, const remote_system_call *call) {
  if (remote_is_delicate(self->process->task, call)) {
    self->thread->delicate_until = remote_now() + DELICATE_FOR;
  }
}

static void park(remote_thread *thread, const remote_trace *trace) {
  lineprof_frame *frames =
      realloc(thread->parked_frames, (trace->depth + 1) * sizeof *frames);
  if (frames != NULL) {
    thread->parked_frames =
        memcpy(frames, trace->frames, trace->depth * sizeof *frames);
    thread->parked_depth = trace->depth;
    thread->is_parked = true;
  }
}

/* The scheduler's counts prove that it did not wake meanwhile. */
static void sample_asleep(const visit *self) {
  remote_schedule after;
  outcome result = copy_stack(self, RED_ZONE, NULL);
  if (!remote_read_schedule(self->process->task, &after) ||
      !is_same(after, self->thread->schedule)) {
    return;
  }
  remote_cache_vouch(self->sampler->commons.cache);
  result = describe(self, result, NULL);
  if (result == WHOLE) {
    park(self->thread, &self->sampler->trace);
  }
  conclude(self, result, REMOTE_WAIT);
}

/* ---- A thread that runs ------------------------------------------------ */

static bool may_stop(const visit *self) {
  return !self->sampler->never_stops &&
         remote_now() >= self->thread->delicate_until;
}

/*
 * Before a thread's first stop. One that waits for a processor in the middle of
 * a write shows no sign, so a likely one is watched for several rounds.
 */
static void watch_for_harm(const visit *self) {
  remote_thread *thread = self->thread;
  if (thread->watch_until == 0 && remote_writes_much(self->process->task)) {
    thread->watch_until = remote_now() + LONG_WATCH;
  }
  for (int look = 0; look < LOOKS_BEFORE_STOPS && may_stop(self); look++) {
    remote_pose pose = remote_read_pose(self->process->task);
    if (pose.state == REMOTE_ASLEEP) {
      note_call(self, &pose.call);
    }
    remote_sleep(PAUSE_BETWEEN_LOOKS);
  }
  thread->was_watched = !may_stop(self) || remote_now() >= thread->watch_until;
}

static outcome read_unheld(const visit *self) {
  remote_tally *tally = &self->sampler->tally;
  if (self->thread->stack == 0) {
    tally->unreached++;
    self->thread->debts[REMOTE_WORK] = (remote_debt){0};
    return MISSED;
  }
  outcome result = TORN;
  for (int attempt = 0; attempt < 3 && result == TORN; attempt++) {
    result = describe(self, copy_stack(self, GROWTH, NULL), NULL);
  }
  if (result == WHOLE && self->sampler->trace.depth > 0) {
    tally->unheld++;
    tally->refused += self->thread->refusals >= MOST_REFUSALS;
  }
  return result;
}

/*
 * A thread that has to share its processor is found in the calls at which it is
 * set aside, however short they are. Its work then waits for a better sample,
 * but not for ever.
 */
static bool is_telling(const remote_thread *thread) {
  bool was_set_aside =
      thread->crowding_ns > 0 && remote_reads_cpu_time(&thread->hold.call);
  return !thread->hold.was_waiting &&
         (!was_set_aside || thread->debts[REMOTE_WORK].time_ns > LONGEST_DEBT);
}

/* The time that it stands still is not the program's. */
static outcome read_held(const visit *self) {
  remote_thread *thread = self->thread;
  remote_hold *hold = &thread->hold;
  int64_t started = remote_now();
  thread->stack = hold->stack;
  thread->next_search = thread->looks + LOOKS_PER_SEARCH;
  outcome result = is_telling(thread)
                       ? copy_stack(self, RED_ZONE, &hold->registers)
                       : MISSED;
  int64_t held_ns = remote_now() - started;
  remote_release(hold);
  remote_cache_vouch(self->sampler->commons.cache);
  thread->looked_at += held_ns;
  self->sampler->tally.holds++;
  self->sampler->tally.held_ns += held_ns;
  note_call(self, &hold->call);
  return describe(self, result, &hold->registers);
}

static outcome stop_and_read(const visit *self) {
  remote_thread *thread = self->thread;
  thread->hold.task = thread->id;
  remote_grip grip = remote_take(&thread->hold);
  thread->is_late = grip == REMOTE_LATE;
  if (grip == REMOTE_REFUSED) {
    thread->refusals += thread->refusals < MOST_REFUSALS;
    return thread->refusals == MOST_REFUSALS ? read_unheld(self) : MISSED;
  }
  thread->refusals = 0;
  return grip == REMOTE_HELD ? read_held(self) : MISSED;
}

/*
 * Until a thread is seen to run Lua, it is stopped only to find its stack: at
 * first, and then now and again, since it may have gone far deeper.
 */
static bool is_worth_stopping(const visit *self) {
  const remote_thread *thread = self->thread;
  const remote_chain *chain = &self->sampler->chain;
  return thread->runs_lua || thread->stack == 0 ||
         thread->looks >= thread->next_search ||
         copy_stack(self, GROWTH, NULL) == TORN || chain->count > 0 ||
         chain->has_unproven;
}

static outcome read_running(const visit *self) {
  remote_thread *thread = self->thread;
  if (may_stop(self) && !is_worth_stopping(self)) {
    self->sampler->trace.depth = 0;
    return WHOLE;
  }
  if (!thread->was_watched) {
    watch_for_harm(self);
    return MISSED;
  }
  return may_stop(self) ? stop_and_read(self) : read_unheld(self);
}

/* ---- Either ------------------------------------------------------------ */

/* A new stack is in no mapping that was listed, or in what was a reserve. */
static void find_stack(const visit *self) {
  remote_process *process = self->process;
  remote_thread *thread = self->thread;
  const remote_mapping *mapping =
      remote_find_mapping(&process->maps, thread->stack);
  if (thread->stack != 0 && (mapping == NULL || !mapping->is_writable)) {
    remote_process_survey(process);
    mapping = remote_find_mapping(&process->maps, thread->stack);
  }
  if (mapping == NULL) {
    bool is_first = process->task.id == process->id;
    thread->stack = is_first ? process->life.first_stack : 0;
  }
}

bool remote_sample(remote_sampler *sampler, remote_process *process,
                   remote_thread *thread) {
  visit self = {sampler, process, thread};
  remote_schedule schedule;
  if (!remote_read_schedule(process->task, &schedule)) {
    return false;
  }
  if (thread->is_parked && is_same(schedule, thread->schedule)) {
    pass_time(&self, schedule, REMOTE_WAIT);
    book(&self, thread->parked_frames, thread->parked_depth, REMOTE_WAIT);
    return true;
  }
  thread->is_parked = false;
  find_stack(&self);
  remote_pose pose = remote_read_pose(process->task);
  if (pose.state == REMOTE_ASLEEP) {
    pass_time(&self, schedule, REMOTE_WAIT);
    thread->stack = pose.stack;
    note_call(&self, &pose.call);
    find_stack(&self);
    sample_asleep(&self);
  } else if (pose.state == REMOTE_RUNNING) {
    pass_time(&self, schedule, REMOTE_WORK);
    conclude(&self, read_running(&self), REMOTE_WORK);
  }
  sampler->tally.denied += pose.state == REMOTE_DENIED;
  return pose.state != REMOTE_GONE;
}

/* A thread that gets little of a processor is late every time. */
void remote_settle(remote_sampler *sampler, remote_process *process,
                   remote_thread *thread, bool wants_sample) {
  visit self = {sampler, process, thread};
  remote_schedule schedule;
  remote_grip grip = remote_retake(&thread->hold);
  thread->is_late = grip == REMOTE_LATE;
  if (grip != REMOTE_HELD) {
    return;
  }
  if (wants_sample && remote_read_schedule(process->task, &schedule)) {
    pass_time(&self, schedule, REMOTE_WORK);
    conclude(&self, read_held(&self), REMOTE_WORK);
  } else {
    remote_release(&thread->hold);
  }
}

void remote_thread_free(remote_thread *thread) { free(thread->parked_frames); }
