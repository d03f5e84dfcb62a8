/*
 * lineprof: a line profiler for bytecode interpreters.
 *
 * This header is the whole interface between an interpreter (the "host") and
 * the profiler. A new host can start from simple.h alone. Data flows one way:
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

#include <lineprof/fast.h>
#include <lineprof/host.h>
#include <lineprof/report.h>
#include <lineprof/session.h>
#include <lineprof/simple.h>
#include <lineprof/spans.h>

#endif
