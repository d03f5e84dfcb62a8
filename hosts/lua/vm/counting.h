/*
 * Counts a call where Lua makes it. This is included in the wired ldo.c, and
 * uses Lua's names.
 *
 * A site is the calling instruction's counter, or a calling C function. A
 * callee is a function's counters, or a C function. None of these dies with a
 * Proto. The engine is told only of a pair that is new or unusual.
 */
#ifndef LINEPROF_LUA_VM_COUNTING_H
#define LINEPROF_LUA_VM_COUNTING_H

/* NULL for the frame at the bottom of a thread, which has no function. */
static inline const void *lineprof_native_of(const CallInfo *ci) {
  const TValue *value = LINEPROF_FUNCTION_OF(ci);
#if LUA_VERSION_NUM == 501
  return ttisfunction(value) ? (const void *)clvalue(value)->c.f : NULL;
#else
  if (ttislcf(value)) {
    return (const void *)fvalue(value);
  }
  return ttisCclosure(value) ? (const void *)clCvalue(value)->f : NULL;
#endif
}

/* The counter of the instruction at which a Lua frame waits, if it has any. */
static inline lineprof_counter *lineprof_waiting_at(const CallInfo *ci) {
#if LUA_VERSION_NUM == 501
  const Proto *proto = ci_func(ci)->l.p;
  ptrdiff_t progress = ci->savedpc - proto->code;
#else
  const Proto *proto = ci_func(ci)->p;
  ptrdiff_t progress = ci->u.l.savedpc - proto->code;
#endif
  return proto->lineprof_counters ? proto->lineprof_counters + progress : NULL;
}

/* The caller of a tail call is the frame under the one that makes it. */
__attribute__((always_inline)) static inline int
lineprof_count_call(lua_State *L, const CallInfo *caller, const void *callee,
                    int is_tail) {
  lineprof_wiring *wiring = LINEPROF_OF(L);
  if (LINEPROF_UNLIKELY(LINEPROF_IS_ASIDE(L, caller) || callee == NULL)) {
    return 0;
  }
  /* Most instructions call what they called the last time. */
  if (!is_tail && isLua(caller) && wiring->position->callee == callee) {
    wiring->position->calls->calls++;
    return 1;
  }
  lineprof_counter *instruction =
      isLua(caller) ? lineprof_waiting_at(caller) : NULL;
  const void *site = isLua(caller) ? instruction : lineprof_native_of(caller);
  lineprof_call_counter *counter = (lineprof_call_counter *)lp_map_get(
      &wiring->calls, (uintptr_t)site, (uintptr_t)callee);
  if (LINEPROF_UNLIKELY(counter == NULL)) {
    return 0;
  }
  counter->calls++;
  if (is_tail) {
    counter->tail_calls++;
  } else if (instruction != NULL) {
    instruction->callee = callee;
    instruction->calls = counter;
  }
  return 1;
}

#endif
