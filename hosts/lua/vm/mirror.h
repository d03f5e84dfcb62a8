/*
 * Chooses the mirror of Lua's private structures for the version being built.
 * Only this folder may use a name that starts with raw_ or RAW_.
 */
#ifndef LINEPROF_LUA_VM_MIRROR_H
#define LINEPROF_LUA_VM_MIRROR_H

#include "vm/api.h"

#if LUA_VERSION_NUM == 504
#include "vm/5.4/mirror.h"
#endif

#endif
