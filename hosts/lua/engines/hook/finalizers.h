/*
 * Lua calls no hook inside a finalizer. So each function that is some object's
 * `__gc` is marked, and its lines are not shown as never run.
 */
#ifndef LINEPROF_LUA_ENGINES_HOOK_FINALIZERS_H
#define LINEPROF_LUA_ENGINES_HOOK_FINALIZERS_H

#include "recording/walk.h"

/* Looks at the newest `count` objects that have one, on the VM's thread. */
void lp_mark_finalizers(lp_recording *recording, size_t count);

#endif
