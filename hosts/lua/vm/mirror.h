/*
 * Chooses the mirror of Lua's private structures for the version being built.
 * Only this folder may use a name that starts with raw_ or RAW_.
 *
 * The versions come in two families, each with one instruction format and one
 * kind of loop: classic (5.1 to 5.3) and modern (5.4 and 5.5). Apart from that,
 * 5.1 alone keeps its frames in an array; the others link theirs.
 */
#ifndef LINEPROF_LUA_VM_MIRROR_H
#define LINEPROF_LUA_VM_MIRROR_H

#include "vm/api.h"

#if LUA_VERSION_NUM == 501
#include "vm/5.1/mirror.h"
#elif LUA_VERSION_NUM == 502
#include "vm/5.2/mirror.h"
#elif LUA_VERSION_NUM == 503
#include "vm/5.3/mirror.h"
#elif LUA_VERSION_NUM == 504
#include "vm/5.4/mirror.h"
#else
#include "vm/5.5/mirror.h"
#endif

static inline bool raw_is_string(int tag) {
  return tag == RAW_SHORT_STRING || tag == RAW_LONG_STRING;
}

/* For a closure whose value has the tag RAW_LUA_CLOSURE. */
static inline bool raw_has_proto(const raw_closure *closure) {
#if LUA_VERSION_NUM == 501
  return !closure->is_native;
#else
  (void)closure;
  return true;
#endif
}

/* NULL unless the value is a Lua function. It reads in place. */
static inline raw_proto *raw_proto_in(const raw_value *value) {
  return value->tag == RAW_LUA_CLOSURE && raw_has_proto(value->as.closure)
             ? value->as.closure->proto
             : NULL;
}

#endif
