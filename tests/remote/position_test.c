/* Which of several counters in the registers is taken for the running one. */
#include "vm/function.h"
#include "vm/live.h"
#include "vm/registers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char script[] = "local x = 1 for _ = 1, 9 do\n"
                             "  x = x + 1\n"
                             "  x = x * 2 * 3\n"
                             "  x = x - 4 - 5\n"
                             "end";

static vm_reader reader;
static const vm_proto *proto;
static vm_function function;

static const uint32_t *start_of(int line) {
  int at = 0;
  while (function.lines[at] != line) {
    at++;
  }
  return &function.code[at];
}

/* As it is while the first instruction of that line runs. */
static uintptr_t counter_in(int line) {
  return (uintptr_t)(start_of(line) + 1);
}

static int line_for(uintptr_t one, uintptr_t other, uintptr_t instruction,
                    uintptr_t saved) {
  lineprof_registers registers = {{one, other, instruction, 1}, 4};
  return function.lines[vm_running_instruction(
      &reader, proto, &registers, (vm_extent){0, 2}, (const void *)saved)];
}

static void stale_counters_are_passed_over(void **unused) {
  (void)unused;
  lua_State *state = luaL_newstate();
  assert_int_equal(luaL_loadbuffer(state, script, strlen(script), "="), 0);
  proto = vm_proto_at(state, -1);
  assert_true(vm_read_tree(&reader, proto, &function));
  uintptr_t jumped_to = (uintptr_t)start_of(2);

  assert_int_equal(line_for(counter_in(3), counter_in(4), *start_of(4), 0), 4);
  assert_int_equal(line_for(jumped_to, counter_in(4), 0, 0), 4);
  assert_int_equal(line_for(counter_in(3), counter_in(4), 0, counter_in(3)), 4);
  assert_int_equal(line_for(jumped_to, 0, 0, counter_in(4)), 2);
  assert_int_equal(line_for(0, 0, 0, counter_in(3)), 3);

  lineprof_registers in_call = {{(uintptr_t)start_of(4), counter_in(4), 9}, 3};
  assert_int_equal(function.lines[vm_running_instruction(
                       &reader, proto, &in_call, (vm_extent){0, 2}, NULL)],
                   4);
  vm_release(&reader);
  lua_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(stale_counters_are_passed_over)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
