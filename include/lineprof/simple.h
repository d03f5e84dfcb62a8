/*
 * All that an interpreter (the "host") needs to be profiled: it starts a
 * recorder, describes its code, and reports lines, calls and returns.
 *
 * Use a recorder from one thread at a time. Recording never fails: past a limit
 * or out of memory, the profile says what is missing. Strings and arrays are
 * copied. Lines count from 1. <lineprof/lineprof.h> has everything else.
 */
#ifndef LINEPROF_SIMPLE_H
#define LINEPROF_SIMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef LINEPROF_API
#define LINEPROF_API __attribute__((visibility("default")))
#endif

typedef struct lineprof_recorder lineprof_recorder;
typedef struct lineprof_source lineprof_source;
typedef struct lineprof_function lineprof_function;
typedef struct lineprof_stack lineprof_stack;

/* ---- Starting and ending ----------------------------------------------- */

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

/*
 * Starts recording with the options in the LINEPROF variable. `runtime`, such
 * as "Toy 1.2", heads the reports. `language`, such as "forth", says how to
 * colour source. `script` names the profile's file. Any argument may be NULL.
 *
 * Returns NULL with the status LINEPROF_OK if the variable is off, and with
 * another on failure. Then call nothing else here but lineprof_finish.
 */
LINEPROF_API lineprof_recorder *lineprof_start(const char *runtime,
                                               const char *language,
                                               const char *script,
                                               lineprof_error *error);

/*
 * Saves the profile, and frees a recorder from lineprof_start with its sources,
 * functions and stacks. It accepts NULL. Without this call, the profile is
 * saved when the process exits, or SIGTERM, SIGINT, SIGHUP or SIGPIPE would
 * kill it.
 */
LINEPROF_API void lineprof_finish(lineprof_recorder *recorder);

/* ---- Describing code, at any time before it runs ----------------------- */

/*
 * Returns the source for the file at `path` as it is now, under its real path.
 * Asking again costs one look at the file's status, unless it has changed. A
 * path that leads to no readable file gives a source with no text.
 */
LINEPROF_API lineprof_source *lineprof_add_file(lineprof_recorder *recorder,
                                                const char *path);

/*
 * Returns the source with this name and text, adding it if it is new. `name`
 * is an absolute path if `is_file`, and any label if not. `text` is NULL when
 * it is unknown; its lines end in LF, CR, CRLF or LFCR. Returns NULL past the
 * limit on sources or when out of memory.
 */
LINEPROF_API lineprof_source *
lineprof_add_source(lineprof_recorder *recorder, const char *name, bool is_file,
                    const char *text, size_t size);

typedef struct lineprof_function_info {
  lineprof_source *source;
  const char *name; /* NULL: named after its file and first line */
  int first_line;   /* where it is defined; 0 for a file's top level */
  int last_line;
  uint64_t identity; /* tells apart functions on one line; alike in all runs */
  const int *lines;  /* its lines with code, in any order, repeats allowed; */
  size_t line_count; /* NULL: any line in its range may turn out to be code */
} lineprof_function_info;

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
 * looks the function up, and alone can return NULL.
 */
LINEPROF_API lineprof_function *lineprof_add_native(lineprof_recorder *recorder,
                                                    uintptr_t identity,
                                                    const char *name);

/* ---- Events ------------------------------------------------------------ */

/*
 * Each event gives the time since the last one to the line that was running,
 * less the recorder's own cost. A line or a return is ignored while no function
 * is running.
 */

/* The running line calls `function`; or the host does, if none is running. */
LINEPROF_API void lineprof_call(lineprof_recorder *recorder,
                                lineprof_function *function);

/*
 * Counts one hit on `line`, which becomes the running line. A hit is an arrival
 * at a line: report one when a function starts, when it goes on to an
 * instruction of another line, and when it jumps backwards, even within a line.
 * Coming back from a call or a yield in mid-line is not a hit.
 */
LINEPROF_API void lineprof_line(lineprof_recorder *recorder, int line);

/* The running function returns, and its caller's line goes on. */
LINEPROF_API void lineprof_return(lineprof_recorder *recorder);

/* An error leaves only `depth` frames on the running stack. */
LINEPROF_API void lineprof_unwind(lineprof_recorder *recorder, size_t depth);

/*
 * Time with no frame on the stack goes to the row "(outside scripts)". A host
 * that leaves the VM while frames remain says true here, to send its own time
 * there too, and says false before its next call, line or return.
 */
LINEPROF_API void lineprof_set_idle(lineprof_recorder *recorder, bool idle);

/* ---- Coroutines -------------------------------------------------------- */

/*
 * Each coroutine has a stack, and NULL stands for the one that a recorder
 * starts on. A stack runs, waits for one that it resumed, or is suspended.
 * Going to one that waits, or to NULL, suspends all those that it waits for.
 */

/* Returns an empty, suspended stack, or NULL when out of memory. */
LINEPROF_API lineprof_stack *lineprof_stack_new(lineprof_recorder *recorder);

/*
 * For resume and yield. If `stack` is suspended, the running stack waits for
 * it, and its time goes into the total of the line that was running.
 */
LINEPROF_API void lineprof_switch(lineprof_recorder *recorder,
                                  lineprof_stack *stack);

/*
 * For coroutines that are peers. If `stack` is suspended, it takes the place of
 * the running stack, which is suspended in turn.
 */
LINEPROF_API void lineprof_transfer(lineprof_recorder *recorder,
                                    lineprof_stack *stack);

/*
 * Frees any stack; NULL is ignored. The running stack goes on, unless it is the
 * one freed: then the stack that waits for it runs, or else NULL.
 */
LINEPROF_API void lineprof_stack_free(lineprof_recorder *recorder,
                                      lineprof_stack *stack);

#ifdef __cplusplus
}
#endif

#endif
