/* lineprof.span, and the objects that it returns. */
#ifndef LINEPROF_LUA_API_SPAN_H
#define LINEPROF_LUA_API_SPAN_H

#include "recording/recording.h"

int lp_begin_span(lua_State *state);

/* Makes the metatables, and leaves the stack as it was. */
void lp_span_register(lua_State *state);

void lp_span_declare(lp_natives *natives);

#endif
