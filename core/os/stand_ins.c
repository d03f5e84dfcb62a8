/*
 * Libraries such as SDL handle a signal only where they find its default
 * action. These take the place of the C library's functions, and show the
 * program what it would have found without the profiler.
 *
 * They are reached only if the dynamic loader comes to them first: in the
 * executable, or in a library that it links or preloads.
 */
#include "os/disguise.h"

#include <lineprof/lineprof.h>

#include <dlfcn.h>
#include <stdatomic.h>

typedef enum stand_in { SIGACTION, SIGNAL, STRICT_SIGNAL, COUNT } stand_in;

static void *find_original(stand_in which) {
  static const char *const names[] = {"sigaction", "signal", "__sysv_signal"};
  static void *_Atomic originals[COUNT];
  if (originals[which] == NULL) {
    void *next = dlsym(RTLD_NEXT, names[which]);
    originals[which] = next != NULL ? next : dlsym(RTLD_DEFAULT, names[which]);
  }
  return originals[which];
}

/* Now, because a handler may call a stand-in and must not call dlsym. */
__attribute__((constructor)) static void find_originals(void) {
  for (stand_in which = 0; which < COUNT; which++) {
    find_original(which);
  }
  lp_disguise_offer();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

LINEPROF_API int sigaction(int number, const struct sigaction *action,
                           struct sigaction *old) {
  int (*original)(int, const struct sigaction *, struct sigaction *) = NULL;
  *(void **)&original = find_original(SIGACTION);
  bool sets_default = action != NULL && action->sa_handler == SIG_DFL;
  int result = original(number, action, old);
  if (result == 0 && old != NULL) {
    lp_disguise_action(old);
  }
  if (result == 0 && sets_default) {
    lp_disguise_renew(number);
  }
  return result;
}

static lp_handler *set_handler(stand_in which, int number,
                               lp_handler *handler) {
  lp_handler *(*original)(int, lp_handler *) = NULL;
  *(void **)&original = find_original(which);
  lp_handler *old = original(number, handler);
  if (old != SIG_ERR && handler == SIG_DFL) {
    lp_disguise_renew(number);
  }
  return lp_disguise_handler(old);
}

LINEPROF_API lp_handler *signal(int number, lp_handler *handler) {
  return set_handler(SIGNAL, number, handler);
}

#ifndef __GLIBC__ /* musl has it, but in no header */
LINEPROF_API lp_handler *__sysv_signal(int number, lp_handler *handler);
#endif

/* What `signal` is called in a program that was compiled as strict ISO C. */
LINEPROF_API lp_handler *__sysv_signal(int number, lp_handler *handler) {
  return set_handler(STRICT_SIGNAL, number, handler);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
