/*
 * The fast way to embed lineprof: the loop counts instructions and publishes
 * where it is, and lineprof's timer thread samples that.
 */
#include "toy.h"

#include <lineprof/lineprof.h>
#include <stdatomic.h>

static const toy_machine *machine; /* NULL when profiling is off */
static lineprof_session *session;
static lineprof_recorder *recorder;
static lineprof_function *rows[MAX_FUNCTIONS];
static int64_t counts[MAX_CODE];
static bool counting;
static const toy_instruction *_Atomic position;
static atomic_bool due;

/* ---- In the dispatch loop ---------------------------------------------- */

static void poll_if_due(void) {
  if (atomic_load_explicit(&due, memory_order_relaxed)) {
    due = false;
    lineprof_session_poll(session);
  }
}

static void profile_instruction(const toy_instruction *at) {
  if (machine != NULL) {
    counts[at - machine->code] += counting;
    atomic_store_explicit(&position, at, memory_order_relaxed);
    /* So that a loop with no calls still polls. */
    if (at->opcode == UNTIL) {
      poll_if_due();
    }
  }
}

/* Samples are settled before the stack changes, so they see the right one. */
static void profile_call(int function) {
  (void)function;
  poll_if_due();
}

static void profile_return(void) { poll_if_due(); }

/* ---- What the session asks of its host --------------------------------- */

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  (void)context;
  (void)registers;
  due = true;
  return LINEPROF_ACTIVITY_RUNNING;
}

static const void *read_position(void *context) {
  interrupt(context, NULL);
  return position;
}

static lineprof_frame frame_at(const toy_instruction *at) {
  int entry = machine->functions[at->function].entry;
  return (lineprof_frame){rows[at->function], at->line,
                          (int)(at - machine->code) - entry + 1};
}

static void sample(void *context, const lineprof_sample *samples,
                   size_t count) {
  (void)context;
  lineprof_frame frames[MAX_DEPTH + 1];
  size_t depth = (size_t)machine->depth;
  for (size_t level = 0; level < depth; level++) {
    frames[level] = frame_at(&machine->code[machine->calls[level]]);
  }
  const toy_instruction *now = position;
  for (size_t index = 0; index < count; index++) {
    /* A tick can land between the poll and the change that follows it. */
    const toy_instruction *seen = samples[index].position;
    frames[depth] = frame_at(seen->function == now->function ? seen : now);
    lineprof_add_stack(recorder, frames, depth + 1, samples[index].time_ns,
                       samples[index].count);
  }
}

/* Hits and calls both follow from the counts of instructions. */
static void flush(void *context) {
  (void)context;
  lineprof_clear_counts(recorder);
  lineprof_add_calls(recorder, NULL, 0, rows[machine->function_count - 1], 1,
                     0);
  for (int index = 0; index < machine->code_size; index++) {
    const toy_instruction *at = &machine->code[index];
    lineprof_frame frame = frame_at(at);
    lineprof_set_executions(frame.function, frame.instruction, counts[index]);
    if (at->starts_line) {
      lineprof_add_hits(recorder, frame.function, at->line, counts[index]);
    }
    if (at->opcode == CALL) {
      lineprof_add_calls(recorder, frame.function, at->line, rows[at->operand],
                         counts[index], 0);
    }
  }
}

static void follow(void *context, bool recording) {
  (void)context;
  counting = recording;
}

/* ---- Starting ---------------------------------------------------------- */

static void describe(lineprof_source *source, int index) {
#define NAME(name, word) #name,
  static const char *const names[] = {TOY_OPCODES(NAME)};
  const toy_function *function = &machine->functions[index];
  lineprof_function_info info = {.source = source,
                                 .name = function->name,
                                 .first_line = function->first_line,
                                 .last_line = function->last_line,
                                 .identity = (uint64_t)index};
  rows[index] = lineprof_add_function(recorder, &info);
  for (int at = function->entry;
       at < machine->code_size && machine->code[at].function == index; at++) {
    lineprof_instruction step = {.opcode = names[machine->code[at].opcode],
                                 .line = machine->code[at].line};
    lineprof_add_instruction(recorder, rows[index], &step);
  }
}

static bool start_session(const toy_machine *toy,
                          const lineprof_options *options,
                          lineprof_error *error) {
  lineprof_host host = {
      .size = sizeof host,
      .engine = {"Toy", "dispatch",
                 LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_INSTRUCTIONS},
      .timing = LINEPROF_TIMING_THREAD,
      .script = toy->path,
      .interrupt = interrupt,
      .position = read_position,
      .sample = sample,
      .flush = flush,
      .follow = follow};
  if ((session = lineprof_session_start(&host, options, error)) == NULL) {
    return false;
  }
  machine = toy;
  position = &toy->code[toy->functions[toy->function_count - 1].entry];
  recorder = lineprof_session_recorder(session);
  lineprof_source *source = lineprof_add_file(recorder, toy->path);
  for (int index = 0; index < toy->function_count; index++) {
    describe(source, index);
  }
  lineprof_session_resume(session);
  return true;
}

static bool profile_start(const toy_machine *toy, lineprof_error *error) {
  lineprof_options *options = lineprof_options_new(NULL);
  bool started =
      options != NULL && lineprof_options_from_environment(options, error) &&
      (!lineprof_environment() || start_session(toy, options, error));
  lineprof_options_free(options);
  return started;
}
