/*
 * The fast way to embed lineprof: the loop counts instructions and publishes
 * where it is, and lineprof's timer thread samples that.
 */
#include "toy.h"

#include <lineprof/fast.h>
#include <lineprof/session.h>
#include <stdatomic.h>

static const toy_machine *machine; /* NULL when profiling is off */
static lineprof_session *session;
static lineprof_recorder *recorder;
static lineprof_function *rows[MAX_FUNCTIONS];
static lineprof_counter *counters[MAX_CODE];
static lineprof_call_counter *calls[MAX_CODE];
static bool counting;
static const void *_Atomic position = LINEPROF_POSITION_IDLE;
static const toy_instruction *running;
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
    lineprof_counter *counter = counters[at - machine->code];
    counter->fetched += counting;
    running = at;
    atomic_store_explicit(&position, counter, memory_order_relaxed);
  }
}

/* It polls so that a loop with no calls does too. */
static void profile_jump(void) {
  if (counting) {
    counters[running - machine->code]->taken++;
  }
  poll_if_due();
}

/* Samples are settled before the stack changes, so they see the right one. */
static void profile_call(int function) {
  (void)function;
  poll_if_due();
  if (counting && running != NULL) {
    calls[running - machine->code]->calls++;
  }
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

static void add_frame(const toy_instruction *at) {
  int entry = machine->functions[at->function].entry;
  lineprof_add_frame(recorder,
                     (lineprof_frame){rows[at->function], at->line,
                                      (int)(at - machine->code) - entry + 1});
}

/* The machine may be running meanwhile, so its stack is copied and checked. */
static lineprof_tracing trace(void *context) {
  (void)context;
  const toy_instruction *top = NULL;
  toy_stack stack;
  if (!lineprof_copy_memory(&top, &running, sizeof(void *)) || top == NULL ||
      !lineprof_copy_memory(&stack, &machine->stack, sizeof stack) ||
      (unsigned)stack.depth > MAX_DEPTH) {
    return LINEPROF_TRACE_LATER;
  }
  add_frame(top);
  while (stack.depth-- > 0) {
    add_frame(&machine->code[(unsigned)stack.calls[stack.depth] % MAX_CODE]);
  }
  return LINEPROF_TRACED;
}

static void follow(void *context, bool recording) {
  (void)context;
  counting = recording;
}

/* ---- Starting ---------------------------------------------------------- */

static int size_of(int function) {
  bool is_last = function + 1 == machine->function_count;
  int end =
      is_last ? machine->code_size : machine->functions[function + 1].entry;
  return end - machine->functions[function].entry;
}

/* The recorder works the hits out from where each instruction can lead. */
static lineprof_counter *describe_code(int function) {
#define NAME(name, word) #name,
  static const char *const names[] = {TOY_OPCODES(NAME)};
  static lineprof_flow flows[MAX_CODE];
  int entry = machine->functions[function].entry;
  for (int index = 0; index < size_of(function); index++) {
    const toy_instruction *at = &machine->code[entry + index];
    bool jumps = at->opcode == IF || at->opcode == UNTIL;
    flows[index] = (lineprof_flow){
        .line = at->line, .target = jumps ? at->operand - entry + 1 : 0};
    lineprof_instruction info = {.opcode = names[at->opcode], .line = at->line};
    lineprof_add_instruction(recorder, rows[function], &info);
  }
  return lineprof_add_counters(recorder, rows[function], flows,
                               size_of(function));
}

/* A function can call only itself and those before it. */
static bool describe(lineprof_source *source, int index) {
  const toy_function *function = &machine->functions[index];
  lineprof_function_info info = {.source = source,
                                 .name = function->name,
                                 .first_line = function->first_line,
                                 .last_line = function->last_line,
                                 .identity = (uint64_t)index};
  rows[index] = lineprof_add_function(recorder, &info);
  lineprof_counter *counter = describe_code(index);
  bool described = counter != NULL;
  for (int at = function->entry;
       described && at < function->entry + size_of(index); at++) {
    const toy_instruction *code = &machine->code[at];
    counters[at] = ++counter;
    described = code->opcode != CALL ||
                (calls[at] = lineprof_add_call_counter(
                     recorder, rows[index], code->line, rows[code->operand]));
  }
  return described;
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
      .trace = trace,
      .follow = follow};
  if ((session = lineprof_session_start(&host, options, error)) == NULL) {
    return false;
  }
  machine = toy;
  recorder = lineprof_session_recorder(session);
  lineprof_set_language(recorder, "forth");
  lineprof_source *source = lineprof_add_file(recorder, toy->path);
  for (int index = 0; index < toy->function_count; index++) {
    if (!describe(source, index)) {
      return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
    }
  }
  lineprof_add_calls(recorder, NULL, 0, rows[toy->function_count - 1], 1, 0);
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
