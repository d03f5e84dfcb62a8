/* What a host may need beyond simple.h: options, notes and rarer events. */
#ifndef LINEPROF_HOST_H
#define LINEPROF_HOST_H

#include <lineprof/simple.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LINEPROF_VERSION "1.0.0"

typedef struct lineprof_options lineprof_options;
typedef struct lineprof_session lineprof_session;
typedef struct lineprof_profile lineprof_profile;
typedef struct lineprof_view lineprof_view;

/* The version of the library in use, which may be newer than this header. */
LINEPROF_API const char *lineprof_version(void);

/* ---- Errors ------------------------------------------------------------ */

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
  LINEPROF_MEASURES_HEAP = 1 << 6,         /* peak heap and net growth */
  LINEPROF_MEASURES_COMPILER = 1 << 7,     /* compiled time, and aborts */
  LINEPROF_MEASURES_NO_CYCLES = 1 << 8, /* collection is timed, not counted */
  LINEPROF_MEASURES_LIVE = 1 << 9 /* what each line still has on the heap */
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

/*
 * The session behind a recorder from lineprof_start; NULL for any other. The
 * functions of simple.h lock it by themselves, and session.h says which others
 * need lineprof_session_lock.
 */
LINEPROF_API lineprof_session *lineprof_session_of(lineprof_recorder *recorder);

/* Also frees the recorder's sources, functions and stacks. */
LINEPROF_API void lineprof_recorder_free(lineprof_recorder *recorder);

/*
 * Names the language of the sources, such as "lua", by which the HTML report
 * colours them. One that it does not know is left plain.
 */
LINEPROF_API void lineprof_set_language(lineprof_recorder *recorder,
                                        const char *language);

/*
 * Lists an engine that users can choose with the `engine` option, the running
 * one included, and all that it can measure. A report that lacks a figure then
 * names the engines that have it. The first eight are kept.
 */
LINEPROF_API void lineprof_offer_engine(lineprof_recorder *recorder,
                                        const char *name, unsigned measures);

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
 * In a session from lineprof_session_start, simple.h's functions for this need
 * the lock too, except for lineprof_add_native with no name.
 */

/*
 * Returns a file's bytes with a NUL after them, for a host that checks them
 * before lineprof_add_source. Free them with lineprof_resize. Returns NULL
 * unless `path` is a readable regular file of at most 64 MiB, so it never
 * consumes the program's input.
 */
LINEPROF_API char *lineprof_read_source(lineprof_recorder *recorder,
                                        const char *path, size_t *size);

/*
 * Folds bytes into `hash`, which may start as 0. It suits an `identity`: that
 * must be the same in every run, or profiles of one program will not merge.
 */
LINEPROF_API uint64_t lineprof_hash(uint64_t hash, const void *bytes,
                                    size_t size);

/*
 * Says that the host cannot see some runs of `function`, such as those of a
 * finalizer. Where it has no hits or no calls, reports then leave the count out
 * instead of showing zero. It needs no lock.
 */
LINEPROF_API void lineprof_set_uncounted(lineprof_function *function);

/* Rows for time that belongs to none of the program's functions. */
typedef enum lineprof_row {
  LINEPROF_ROW_OUTSIDE,   /* the host runs, and no script does */
  LINEPROF_ROW_COLLECTOR, /* garbage collection */
  LINEPROF_ROW_UNSEEN,    /* another tool kept the profiler from looking */
  LINEPROF_ROW_OVERFLOW,  /* code that could not be added */
  LINEPROF_ROW_WAITING,   /* on top of a stack whose thread is asleep */
  LINEPROF_ROW_TORN,      /* samples whose stacks could not be read */
  LINEPROF_ROW_COMPILER   /* a just-in-time compiler is at work */
} lineprof_row;

LINEPROF_API lineprof_function *
lineprof_row_function(lineprof_recorder *recorder, lineprof_row row);

/* ---- Further events ---------------------------------------------------- */

/* The running function is replaced by `function`. */
LINEPROF_API void lineprof_tail_call(lineprof_recorder *recorder,
                                     lineprof_function *function);

/*
 * Pushes a frame that is already at `line`, and counts no call and no hit:
 * for starting in the middle of a program, and for resuming a generator.
 */
LINEPROF_API void lineprof_enter(lineprof_recorder *recorder,
                                 lineprof_function *function, int line);

/*
 * For OS threads that take turns in one VM, under a lock of the host's. The
 * calling thread has just got its turn. `stack` is one of those that it ran
 * when it lost the last, or else a suspended one; it is never NULL.
 *
 * Each thread with a frame has a time of its own, and the recorded time is
 * their sum. While a thread is away, its time goes to the native function that
 * it is in, or else to LINEPROF_ROW_WAITING under its line. Idle time, as of
 * lineprof_set_idle, is not recorded while another thread has a frame.
 */
LINEPROF_API void lineprof_switch_thread(lineprof_recorder *recorder,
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
 * as overhead instead of the program's time. Without this, the recorder takes
 * out only the cost of its own functions, and reports say so. Calling it again
 * with the same runner makes one burst, at a moment that suits the host.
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

/* False while a detour would be ignored, so that it need not be worked out. */
LINEPROF_API bool lineprof_wants_detour(const lineprof_recorder *recorder);

#ifdef __cplusplus
}
#endif

#endif
