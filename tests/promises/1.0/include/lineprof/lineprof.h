/*
 * lineprof: a line profiler for bytecode interpreters.
 *
 * This header is the whole interface between an interpreter (the "host") and
 * the profiler. Data flows one way:
 *
 *     host -> recorder -> profile -> report
 *
 * A recorder holds the tables of one run. A session owns a recorder and adds
 * what a whole program needs: a timer, an output file, and saving at exit, on
 * a signal and after a fork. A profile is a finished, read-only value.
 *
 * Ownership. What a `_new`, `_start`, `_load`, `_snapshot` or `_stop` function
 * returns is the caller's. Every `_free` function accepts NULL. Strings and
 * arrays are copied, unless a comment says otherwise.
 *
 * Failures. A function that can fail takes a `lineprof_error`, which may be
 * NULL, and returns false or NULL. Recording itself never fails: when memory
 * or a limit runs out, the rest goes to a named overflow row and the profile
 * says that it is incomplete. The library never calls longjmp or exit, and a
 * callback must not jump out of it.
 *
 * Threads. Different handles are independent. One handle is used by one thread
 * at a time, except that any number of threads may read one profile.
 *
 * Releases. A program written or compiled against one release works with every
 * later one. Structs keep their layout, except that lineprof_host may grow.
 *
 * Units. Times are integer nanoseconds. Lines count from 1, and line 0 stands
 * for "no line". Names, paths and source text are bytes in any encoding.
 */
#ifndef LINEPROF_LINEPROF_H
#define LINEPROF_LINEPROF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LINEPROF_VERSION "1.0.0"

#ifndef LINEPROF_API
#define LINEPROF_API __attribute__((visibility("default")))
#endif

typedef struct lineprof_options lineprof_options;
typedef struct lineprof_recorder lineprof_recorder;
typedef struct lineprof_source lineprof_source;
typedef struct lineprof_function lineprof_function;
typedef struct lineprof_stack lineprof_stack;
typedef struct lineprof_session lineprof_session;
typedef struct lineprof_profile lineprof_profile;
typedef struct lineprof_view lineprof_view;

/* The version of the library in use, which may be newer than this header. */
LINEPROF_API const char *lineprof_version(void);

/* ---- Errors ------------------------------------------------------------ */

typedef enum lineprof_status {
  LINEPROF_OK,
  LINEPROF_ERROR_MEMORY, /* an allocation failed */
  LINEPROF_ERROR_USAGE,  /* a bad option, or a request that cannot be met */
  LINEPROF_ERROR_SYSTEM, /* a file or a system call failed */
  LINEPROF_ERROR_FORMAT  /* a truncated, foreign, newer or oversized file */
} lineprof_status;

/* Filled in on failure. The message names the cause and what to do. */
typedef struct lineprof_error {
  lineprof_status status;
  char message[1020];
} lineprof_error;

/* Fills `error` as printf would, and returns false. */
LINEPROF_API bool lineprof_fail(lineprof_error *error, lineprof_status status,
                                const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Options ----------------------------------------------------------- */

/*
 * Works like realloc, and frees `block` when `size` is 0. Under a session it
 * may be called from the timer thread. It must outlive every handle made with
 * it, profiles included.
 */
typedef struct lineprof_allocator {
  void *(*resize)(void *context, void *block, size_t size);
  void *context;
} lineprof_allocator;

/* Returns nanoseconds since any fixed moment. It must not go backwards. */
typedef struct lineprof_clock {
  int64_t (*read)(void *context);
  void *context;
} lineprof_clock;

/*
 * Returns the default options, or NULL when out of memory. Everything made
 * from them uses `allocator`; NULL means the C library's.
 */
LINEPROF_API lineprof_options *
lineprof_options_new(const lineprof_allocator *allocator);
LINEPROF_API void lineprof_options_free(lineprof_options *options);

/*
 * Sets one option by the name that `lineprof run --help` lists. A NULL value
 * switches a flag on. On failure the options are unchanged.
 */
LINEPROF_API bool lineprof_options_set(lineprof_options *options,
                                       const char *name, const char *value,
                                       lineprof_error *error);

/*
 * Sets options from text such as "clock=cpu,quiet". The word "1" sets
 * nothing. A backslash before a comma or a backslash makes it plain text.
 */
LINEPROF_API bool lineprof_options_parse(lineprof_options *options,
                                         const char *text,
                                         lineprof_error *error);

/*
 * Returns an option's value, valid until it is set again. It is NULL for an
 * unknown name, a flag that is off, or an unset option with no default.
 */
LINEPROF_API const char *lineprof_options_get(const lineprof_options *options,
                                              const char *name);

typedef struct lineprof_option_info {
  const char *name;     /* as a flag, each underscore is typed as a hyphen */
  char letter;          /* its short flag, or 0 */
  const char *argument; /* as help shows it; NULL if it takes none */
  const char *fallback; /* the default, or NULL */
  const char *help;
} lineprof_option_info;

/*
 * Describes the options in turn, from 0, for a host that offers them as flags.
 * Returns false past the last. The strings are never freed.
 */
LINEPROF_API bool lineprof_describe_option(size_t index,
                                           lineprof_option_info *info);

/*
 * Replaces the clock that the event functions read, for tests and simulators.
 * Its times are booked exactly as read.
 */
LINEPROF_API void lineprof_options_set_clock(lineprof_options *options,
                                             lineprof_clock clock);

/* Returns the LINEPROF variable if it asks for profiling, and NULL if not. */
LINEPROF_API const char *lineprof_environment(void);

/*
 * Applies the LINEPROF variable. A session started with these options saves
 * its profile even if no file is named, and prints a summary.
 */
LINEPROF_API bool lineprof_options_from_environment(lineprof_options *options,
                                                    lineprof_error *error);

/* ---- The recorder ------------------------------------------------------ */

/* What an engine measures. Reports leave out every other figure. */
enum {
  LINEPROF_MEASURES_COUNTS = 1 << 0,       /* hits and calls */
  LINEPROF_MEASURES_RECURSION = 1 << 1,    /* which calls were recursive */
  LINEPROF_MEASURES_SAMPLES = 1 << 2,      /* time comes from samples */
  LINEPROF_MEASURES_INSTRUCTIONS = 1 << 3, /* counts per instruction */
  LINEPROF_MEASURES_COLLECTOR = 1 << 4,    /* garbage collection */
  LINEPROF_MEASURES_ALLOCATIONS = 1 << 5,  /* allocations per line */
  LINEPROF_MEASURES_HEAP = 1 << 6          /* peak heap and net growth */
};

/*
 * Names the run for its reports. In this struct and the others that a host
 * fills in, zero is the default for every field.
 */
typedef struct lineprof_engine {
  const char *runtime; /* such as "Lua 5.4.6" */
  const char *name;    /* such as "hook" */
  unsigned measures;   /* LINEPROF_MEASURES_* */
} lineprof_engine;

/* Starts a recorder and its clock. `options` may be NULL. */
LINEPROF_API lineprof_recorder *
lineprof_recorder_new(const lineprof_engine *engine,
                      const lineprof_options *options, lineprof_error *error);

/* Also frees the recorder's sources, functions and stacks. */
LINEPROF_API void lineprof_recorder_free(lineprof_recorder *recorder);

/* Returns everything recorded so far. Recording goes on. */
LINEPROF_API lineprof_profile *
lineprof_recorder_snapshot(lineprof_recorder *recorder, lineprof_error *error);

/*
 * Resizes one of the host's own blocks with the recorder's allocator. Size 0
 * frees it. A failure returns NULL and marks the profile as incomplete.
 */
LINEPROF_API void *lineprof_resize(lineprof_recorder *recorder, void *block,
                                   size_t size);

/* Adds a sentence that reports show under their header, once. */
LINEPROF_API void lineprof_add_note(lineprof_recorder *recorder,
                                    const char *note);

/* Adds a note that says what was missed, and marks the profile incomplete. */
LINEPROF_API void lineprof_add_loss(lineprof_recorder *recorder,
                                    const char *note);

/* ---- Describing the program's code ------------------------------------- */

/*
 * Returns the source with this name and text, adding it if it is new. `name`
 * is an absolute path if `is_file`, and any label if not. `text` is NULL when
 * it is unknown; its lines end in LF, CR, CRLF or LFCR. Returns NULL past the
 * limit on sources or when out of memory.
 */
LINEPROF_API lineprof_source *
lineprof_add_source(lineprof_recorder *recorder, const char *name, bool is_file,
                    const char *text, size_t size);

/*
 * Returns the source for the file at `path` as it is now, under its real path.
 * Asking again costs one look at the file's status, unless it has changed. A
 * path that leads to no readable file gives a source with no text.
 */
LINEPROF_API lineprof_source *lineprof_add_file(lineprof_recorder *recorder,
                                                const char *path);

/*
 * Returns a file's bytes with a NUL after them, for a host that checks them
 * before lineprof_add_source. Free them with lineprof_resize. Returns NULL
 * unless `path` is a readable regular file of at most 64 MiB, so it never
 * consumes the program's input.
 */
LINEPROF_API char *lineprof_read_source(lineprof_recorder *recorder,
                                        const char *path, size_t *size);

typedef struct lineprof_function_info {
  lineprof_source *source;
  const char *name; /* NULL: named after its file and first line */
  int first_line;   /* where it is defined; 0 for a file's top level */
  int last_line;
  uint64_t identity; /* tells apart functions with one source and first line */
  const int *lines;  /* its lines with code, in any order, repeats allowed; */
  size_t line_count; /* NULL: any line in its range may turn out to be code */
} lineprof_function_info;

/*
 * Folds bytes into `hash`, which may start as 0. It suits an `identity`: that
 * must be the same in every run, or profiles of one program will not merge.
 */
LINEPROF_API uint64_t lineprof_hash(uint64_t hash, const void *bytes,
                                    size_t size);

/*
 * Returns the function with this source, first line and identity, adding it
 * if it is new. Add functions that never run too, so that their lines show
 * zero hits. The result is never NULL: with no source, or no memory, it is an
 * overflow row that can be used like any other function.
 */
LINEPROF_API lineprof_function *
lineprof_add_function(lineprof_recorder *recorder,
                      const lineprof_function_info *info);

/*
 * Returns the native function known by `identity`, such as its address, adding
 * it if it is new. A name replaces the earlier one. With a NULL name it only
 * looks the function up, which needs no lock and alone can return NULL.
 */
LINEPROF_API lineprof_function *lineprof_add_native(lineprof_recorder *recorder,
                                                    uintptr_t identity,
                                                    const char *name);

/* Rows for time that belongs to none of the program's functions. */
typedef enum lineprof_row {
  LINEPROF_ROW_OUTSIDE,   /* the host runs, and no script does */
  LINEPROF_ROW_COLLECTOR, /* garbage collection */
  LINEPROF_ROW_UNSEEN,    /* another tool kept the profiler from looking */
  LINEPROF_ROW_OVERFLOW   /* code that could not be added */
} lineprof_row;

LINEPROF_API lineprof_function *
lineprof_row_function(lineprof_recorder *recorder, lineprof_row row);

/* ---- Events, for simple hosts ------------------------------------------ */

/*
 * Each event reads the clock and books the time since the last one. A host
 * needs no more than lineprof_call, lineprof_line and lineprof_return. A
 * return or a line with no function running is ignored.
 */

/* The running line calls `function`. */
LINEPROF_API void lineprof_call(lineprof_recorder *recorder,
                                lineprof_function *function);

/* The running function is replaced by `function`. */
LINEPROF_API void lineprof_tail_call(lineprof_recorder *recorder,
                                     lineprof_function *function);

/* The running function reaches `line`, which counts as one hit. */
LINEPROF_API void lineprof_line(lineprof_recorder *recorder, int line);

/* The running function returns, and its caller's line goes on. */
LINEPROF_API void lineprof_return(lineprof_recorder *recorder);

/* An error leaves only `depth` frames on the running stack. */
LINEPROF_API void lineprof_unwind(lineprof_recorder *recorder, size_t depth);

/*
 * Pushes a frame that is already at `line`, and counts no call and no hit:
 * for starting in the middle of a program, and for resuming a generator.
 */
LINEPROF_API void lineprof_enter(lineprof_recorder *recorder,
                                 lineprof_function *function, int line);

/*
 * Returns an empty stack for a coroutine, or NULL when out of memory. Freeing
 * a stack that is running, or that waits for another, switches away from it.
 */
LINEPROF_API lineprof_stack *lineprof_stack_new(lineprof_recorder *recorder);
LINEPROF_API void lineprof_stack_free(lineprof_recorder *recorder,
                                      lineprof_stack *stack);

/*
 * Makes `stack` the running one; NULL is the stack that a recorder starts on.
 * A suspended stack is resumed, and its time goes into the total of the line
 * that was running. Switching back to a stack that waits suspends every stack
 * above it.
 */
LINEPROF_API void lineprof_switch(lineprof_recorder *recorder,
                                  lineprof_stack *stack);

/*
 * While a recorder is paused its clock stands still and events count nothing.
 * It still follows the calls and returns that it is told of. Pauses do not
 * nest.
 */
LINEPROF_API void lineprof_pause(lineprof_recorder *recorder);
LINEPROF_API void lineprof_resume(lineprof_recorder *recorder);

/*
 * While this is on, unwinding and switching book no time. The time since the
 * last event then goes to the frame that they lead to, which suits a host that
 * only learns of an error or a yield some while afterwards.
 */
LINEPROF_API void lineprof_defer(lineprof_recorder *recorder, bool on);

/* Books the time since the last event to `row` instead of the running line. */
LINEPROF_API void lineprof_divert(lineprof_recorder *recorder,
                                  lineprof_row row);

/*
 * The program has just allocated `bytes`, which go to the innermost running
 * line. 0 stands for other work of the memory manager, such as a free.
 */
LINEPROF_API void lineprof_allocation(lineprof_recorder *recorder,
                                      size_t bytes);

/* ---- Taking the cost of events out ------------------------------------- */

/*
 * Small loops of guest code. Hooks cost more in real code than in a tight loop,
 * so the first two should vary their instructions and branch unpredictably.
 */
typedef enum lineprof_probe {
  LINEPROF_PROBE_LINES,        /* many short lines */
  LINEPROF_PROBE_STEPS,        /* the same on one line */
  LINEPROF_PROBE_LOOP,         /* a tight loop around one assignment */
  LINEPROF_PROBE_CALLS,        /* that loop, calling a one-line function */
  LINEPROF_PROBE_NATIVE_CALLS, /* that loop, calling a trivial native one */
  LINEPROF_PROBE_DETOURS       /* the first, with longer detours */
} lineprof_probe;

/*
 * Calls a function that runs `rounds` rounds of a probe. Its events go to
 * `target` by the same path as the program's. When `target` is NULL it runs
 * with hooks off. It is called from lineprof_calibrate and from inside events.
 * A host that cannot run guest code just then returns false, and the costs stay
 * as they were.
 */
typedef bool lineprof_probe_runner(void *context, lineprof_probe probe,
                                   int rounds, lineprof_recorder *target);

/*
 * Has the recorder time the probes now, and again in short bursts all through
 * the run, because a machine's speed drifts. What events cost is then booked
 * as overhead instead of the program's time.
 */
LINEPROF_API void lineprof_calibrate(lineprof_recorder *recorder,
                                     lineprof_probe_runner *run, void *context);

/*
 * Says, just before an event, that `count` instructions ran since the last.
 * It is for hosts whose hooks slow every instruction down. Such a host must
 * also report all of its memory manager's work with lineprof_allocation: the
 * recorder then knows which lines cannot take long, and times only some runs
 * of the hot ones. And it must report a switch, an unwinding or an entry just
 * before an event, or under lineprof_defer.
 */
LINEPROF_API void lineprof_steps(lineprof_recorder *recorder, unsigned count);

/*
 * Says, just before an event, that the VM did `length` units of work only to
 * report it, such as a search for the line's number. The host chooses the
 * unit, and LINEPROF_PROBE_DETOURS shows what one costs. That probe is run only
 * for a host that calls this.
 */
LINEPROF_API void lineprof_detour(lineprof_recorder *recorder, unsigned length);

/* ---- Counts and samples in bulk, for fast hosts ------------------------ */

typedef struct lineprof_frame {
  lineprof_function *function;
  int line;
  int instruction; /* counts from 1; 0 when unknown */
} lineprof_frame;

LINEPROF_API void lineprof_add_hits(lineprof_recorder *recorder,
                                    lineprof_function *function, int line,
                                    int64_t hits);

/*
 * Adds calls from a line of `caller`, which is NULL for the host itself.
 * `tail_calls` of them replaced a function that this line had called.
 */
LINEPROF_API void lineprof_add_calls(lineprof_recorder *recorder,
                                     lineprof_function *caller, int line,
                                     lineprof_function *callee, int64_t calls,
                                     int64_t tail_calls);

/*
 * Adds `time_ns`, seen in `samples` samples, to a stack that is listed from
 * its outermost frame. An empty stack means LINEPROF_ROW_OUTSIDE.
 */
LINEPROF_API void lineprof_add_stack(lineprof_recorder *recorder,
                                     const lineprof_frame *frames, size_t depth,
                                     int64_t time_ns, int64_t samples);

LINEPROF_API void lineprof_add_allocations(lineprof_recorder *recorder,
                                           lineprof_function *function,
                                           int line, int64_t bytes,
                                           int64_t count);

/*
 * Zeroes all hits, calls and allocations, so that a host whose counters only
 * grow can hand their totals over again.
 */
LINEPROF_API void lineprof_clear_counts(lineprof_recorder *recorder);

typedef struct lineprof_instruction {
  const char *opcode;   /* its name, which must outlive the recorder */
  const char *operands; /* as a disassembler prints them; may be NULL */
  int line;
} lineprof_instruction;

/* Appends one instruction to a function's code. */
LINEPROF_API void lineprof_add_instruction(lineprof_recorder *recorder,
                                           lineprof_function *function,
                                           const lineprof_instruction *info);

/* Sets how often an instruction has run. `instruction` counts from 1. */
LINEPROF_API void lineprof_set_executions(lineprof_function *function,
                                          int instruction, int64_t count);

/* Figures for the whole run that only the host knows. */
typedef enum lineprof_figure {
  LINEPROF_FIGURE_COLLECTIONS, /* garbage collection cycles */
  LINEPROF_FIGURE_PEAK_BYTES,  /* the largest size of the heap */
  LINEPROF_FIGURE_GROWTH_BYTES /* its size now, less its size at the start */
} lineprof_figure;

LINEPROF_API void lineprof_set_figure(lineprof_recorder *recorder,
                                      lineprof_figure figure, int64_t value);

/* ---- Sessions ---------------------------------------------------------- */

typedef enum lineprof_timing {
  LINEPROF_TIMING_EVENTS, /* the host calls the event functions */
  LINEPROF_TIMING_THREAD, /* the timer thread reads the host's `position` */
  LINEPROF_TIMING_SIGNAL  /* a signal on the thread's CPU time samples it */
} lineprof_timing;

/* What a host finds when it is interrupted. */
typedef enum lineprof_activity {
  LINEPROF_ACTIVITY_RUNNING, /* guest code is on the stack, and will poll */
  LINEPROF_ACTIVITY_IDLE,    /* none is: the time is LINEPROF_ROW_OUTSIDE */
  LINEPROF_ACTIVITY_HIDDEN   /* it cannot poll: LINEPROF_ROW_UNSEEN */
} lineprof_activity;

typedef struct lineprof_sample {
  const void *position; /* from the host's `position`, or NULL */
  int64_t time_ns;
  int64_t count;
} lineprof_sample;

/* The processor's registers at a signal, callee-saved ones first. */
typedef struct lineprof_registers {
  uintptr_t values[16];
  size_t count; /* 0 on a processor whose registers are not known */
} lineprof_registers;

/*
 * What a session asks of its host. A host that only calls the event functions
 * needs none of the callbacks. Each is given `context`, and runs with the
 * session locked unless it says otherwise.
 *
 * When the VM has not polled for a while, because it is blocked or idle, the
 * timer thread calls `sample` and `flush` in its place.
 */
typedef struct lineprof_host {
  size_t size; /* sizeof(lineprof_host), so that it can grow */
  lineprof_engine engine;
  lineprof_timing timing;
  const char *script; /* names the output file; NULL: the program does */
  void *context;

  /*
   * Asks the VM to call lineprof_session_poll before its stack next changes.
   * It is called from the timer thread, and in a forked child, with `registers`
   * NULL; and unlocked from a signal handler on the VM's thread, with
   * `registers` set. When this callback is NULL, the event functions poll.
   */
  lineprof_activity (*interrupt)(void *context,
                                 const lineprof_registers *registers);

  /*
   * Under LINEPROF_TIMING_THREAD: does what `interrupt` does, and returns a
   * token for the running instruction. It is called from the timer thread.
   */
  const void *(*position)(void *context);

  /* Passes the present stack, with these weights, to lineprof_add_stack. */
  void (*sample)(void *context, const lineprof_sample *samples, size_t count);

  /* Hands the host's counters over, before a snapshot. */
  void (*flush)(void *context);

  /* Switches the host's counting on or off. It runs on the VM's thread. */
  void (*follow)(void *context, bool recording);

  /* Zeroes the host's counters, at a forked child's first poll. */
  void (*reset)(void *context);

  /* Reports events that it has yet to report, before a snapshot or a pause. */
  void (*catch_up)(void *context);
} lineprof_host;

/* Whether a callback runs on the timer thread, beside the VM's own. */
LINEPROF_API bool lineprof_on_timer_thread(void);

/*
 * Starts a session on the calling thread. It fails at once if the output cannot
 * be written, or the options ask for another engine or for more than this one
 * measures. The session is paused until lineprof_session_resume, so that the
 * host can set itself up first; no callback runs before that call.
 */
LINEPROF_API lineprof_session *
lineprof_session_start(const lineprof_host *host,
                       const lineprof_options *options, lineprof_error *error);

/*
 * Replaces the host's `context`, before the first resume. It lets a host
 * allocate its context with lineprof_resize.
 */
LINEPROF_API void lineprof_session_set_context(lineprof_session *session,
                                               void *context);

/* The session's recorder, which lasts until lineprof_session_free. */
LINEPROF_API lineprof_recorder *
lineprof_session_recorder(lineprof_session *session);

/*
 * A session records while it is resumed, unless the `delay` or `signal`
 * option holds it back, or the `wrapped` option is on and the host has not
 * said that a wrapped function is running. Under LINEPROF_TIMING_SIGNAL a
 * host may instead say so once, and drop the samples that are not inside one.
 */
LINEPROF_API void lineprof_session_pause(lineprof_session *session);
LINEPROF_API void lineprof_session_resume(lineprof_session *session);
LINEPROF_API void lineprof_session_set_wrapped(lineprof_session *session,
                                               bool running);

/* Does what the timer has left for the VM's thread. It keeps errno. */
LINEPROF_API void lineprof_session_poll(lineprof_session *session);

/*
 * Brackets a host's own bookkeeping, and every call to the recorder other than
 * the event functions. The timer thread keeps out, and the time between is
 * overhead. Locks nest, and the pair keeps errno.
 */
LINEPROF_API void lineprof_session_lock(lineprof_session *session);
LINEPROF_API void lineprof_session_unlock(lineprof_session *session);

/* Only keeps the timer thread out: the time between is still the program's. */
LINEPROF_API void lineprof_session_hold(lineprof_session *session);
LINEPROF_API void lineprof_session_release(lineprof_session *session);

/* Returns everything recorded so far. Recording goes on. */
LINEPROF_API lineprof_profile *
lineprof_session_snapshot(lineprof_session *session, lineprof_error *error);

/*
 * Ends the recording, writes the outputs that the options name, and returns
 * the profile. A failure to write goes to standard error, and the profile is
 * still returned. No callback runs afterwards. A session that is still running
 * when the process exits, or when SIGTERM, SIGINT or SIGHUP would kill it,
 * writes its outputs then.
 */
LINEPROF_API lineprof_profile *lineprof_session_stop(lineprof_session *session,
                                                     lineprof_error *error);

/* Frees a session and its recorder. If it was not stopped, nothing is saved. */
LINEPROF_API void lineprof_session_free(lineprof_session *session);

/* ---- Profiles ---------------------------------------------------------- */

LINEPROF_API void lineprof_profile_free(lineprof_profile *profile);

/* Writes the profile's file. A failure leaves an earlier file untouched. */
LINEPROF_API bool lineprof_profile_save(const lineprof_profile *profile,
                                        const char *path,
                                        lineprof_error *error);

/* Reads a profile that this or any earlier release saved. */
LINEPROF_API lineprof_profile *lineprof_profile_load(const char *path,
                                                     lineprof_error *error);

/* ---- Reports ----------------------------------------------------------- */

/* Returns a report's default settings, or NULL when out of memory. */
LINEPROF_API lineprof_view *lineprof_view_new(void);
LINEPROF_API void lineprof_view_free(lineprof_view *view);

/*
 * Sets one setting by the name that `lineprof report --help` lists. A NULL
 * value switches a flag on. "include" and "exclude" add a pattern each time.
 */
LINEPROF_API bool lineprof_view_set(lineprof_view *view, const char *name,
                                    const char *value, lineprof_error *error);

/* Writes the annotated source. `view` may be NULL. */
LINEPROF_API bool lineprof_write_listing(const lineprof_profile *profile,
                                         const lineprof_view *view, FILE *out,
                                         lineprof_error *error);

/* Writes the figures per line and function as JSON. `view` may be NULL. */
LINEPROF_API bool lineprof_write_json(const lineprof_profile *profile,
                                      const lineprof_view *view, FILE *out,
                                      lineprof_error *error);

/* Either of those two. */
typedef bool lineprof_writer(const lineprof_profile *profile,
                             const lineprof_view *view, FILE *out,
                             lineprof_error *error);

/* Returns what `write` writes, in UTF-8 with a NUL after it, to pass to free.
 */
LINEPROF_API char *lineprof_render(lineprof_writer *write,
                                   const lineprof_profile *profile,
                                   const lineprof_view *view,
                                   lineprof_error *error);

#ifdef __cplusplus
}
#endif

#endif
