#include "engines/sample/reasons.h"

#include "vm/shapes.h"

#include <stdio.h>

enum {
  TOO_SHORT = 1,
  TOO_MANY_SNAPSHOTS = 4,
  BYTECODE = 7,
  BAD_ARGUMENT = 11,
  VARIANT = 15
};

/* By LuaJIT's numbers. Its own module of texts is missing in applications. */
static const struct {
  const char *advice;
  const char *message;
} reasons[] = {
    {"an error was raised, or a hook or a finalizer ran, while this was being "
     "compiled; keep errors out of the hot path",
     "error thrown or hook called during recording"},
    {"is never compiled, and too little comes before it to compile; move the "
     "call out of the hot code",
     "trace too short"},
    {"the path through here is too long to compile; split the loop, or raise "
     "maxrecord with jit.opt.start",
     "trace too long"},
    {"the calls here nest too deeply or have too many locals; flatten them",
     "trace too deep"},
    {"the path through here has too many branches; split the loop",
     "too many snapshots"},
    {"this leads into a loop or a function that the compiler has given up on; "
     "fix the reason shown there",
     "blacklisted"},
    {"the compiler starts again with what it has learnt; this is harmless",
     "retry recording"},
    {"this kind of instruction is never compiled; move it out of the hot code",
     "NYI: bytecode"},
    {"the loop ended while it was being compiled; this matters only if it "
     "always makes very few rounds",
     "leaving loop in root trace"},
    {"an inner loop has to be compiled first; this matters only if that fails "
     "too",
     "inner loop in root trace"},
    {"a short inner loop or a chain of tail calls was unrolled too often; "
     "write it out, or raise loopunroll with jit.opt.start",
     "loop unroll limit reached"},
    {"is not compiled for arguments of these types; convert them first",
     "bad argument type"},
    {"this enters a function for which jit.off was called",
     "JIT compilation disabled for function"},
    {"a recursive call was inlined too often; use a loop if this is hot",
     "call unroll limit reached"},
    {"the compiler starts again at the return of a recursion; this is harmless",
     "down-recursion, restarting"},
    {"is not compiled in this form; use a simpler one, or move it out of the "
     "hot code",
     "NYI: unsupported variant of FastFunc"},
    {"a return to C, to pcall, to a metamethod's caller or out of a coroutine "
     "is not compiled; put the hot loop inside the function",
     "NYI: return to lower frame"},
    {"a table is given a nil or NaN key, which is an error",
     "store with nil or NaN key"},
    {"an operation has no metamethod for its operands, which is an error",
     "missing metamethod"},
    {"a chain of __index or __newindex tables is too long; shorten it",
     "looping index lookup"},
    {"the table keeps small integer keys outside its array part; fill it in "
     "order from 1, or size it with table.new",
     "NYI: mixed sparse/dense table"},
    {"an FFI symbol was used for the first time; this is harmless",
     "symbol not in cache"},
    {"this FFI conversion or initializer is not compiled; avoid nested "
     "initializers, large arrays and callbacks here",
     "NYI: unsupported C type conversion"},
    {"this C function is not compiled; pass structs by pointer, and avoid "
     "callbacks",
     "NYI: unsupported C function type"},
    {"a value changed its type while this was being compiled; keep each "
     "variable to one type",
     "guard would always fail"},
    {"the loop changes too many variables in each round; split it",
     "too many PHIs"},
    {"a variable changes its type in each round of the loop; keep it to one "
     "type",
     "persistent type instability"},
    {"there is no room for more machine code, so all of it was thrown away; "
     "raise maxmcode with jit.opt.start",
     "failed to allocate mcode memory"},
    {"the machine code is too long for one area; split the loop, or raise "
     "sizemcode with jit.opt.start",
     "machine code too long"},
    {"the compiler moves on to a new area for machine code; this is harmless",
     "hit mcode limit"},
    {"too many values are in use at once; split the loop",
     "too many spill slots"},
    {"the compiler could not assign its registers; simplify the code",
     "inconsistent register allocation"},
    {"the compiler has no machine code for an operation here; simplify the "
     "code",
     "NYI: cannot assemble IR instruction"},
    {"the loop swaps too many variables in each round; split it",
     "NYI: PHI shuffling too complex"},
    {"too many values are in use at this branch; use fewer locals around it",
     "NYI: register coalescing too complex"}};

bool lp_reason_names_callee(int number) {
  return number == TOO_SHORT || number == BAD_ARGUMENT || number == VARIANT;
}

bool lp_reason_may_be_marks(int number) { return number == TOO_MANY_SNAPSHOTS; }

void lp_explain_abort(int number, int detail, const char *callee,
                      char reason[static LP_REASON_SIZE]) {
  const char *known = number == BYTECODE ? vm_explain_opcode(detail) : NULL;
  if (known != NULL) {
    snprintf(reason, LP_REASON_SIZE, "%s", known);
  } else if (number < 0 || (size_t)number >= sizeof reasons / sizeof *reasons) {
    snprintf(reason, LP_REASON_SIZE,
             "a reason that lineprof does not know; `luajit -jv` names it "
             "(trace error %d)",
             number);
  } else if (lp_reason_names_callee(number)) {
    snprintf(reason, LP_REASON_SIZE, "the call%s%.80s %s (%s)",
             *callee ? " of " : "", callee, reasons[number].advice,
             reasons[number].message);
  } else {
    snprintf(reason, LP_REASON_SIZE, "%s (%s)", reasons[number].advice,
             reasons[number].message);
  }
}
