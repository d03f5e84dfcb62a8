/* Fails each of the recorder's allocations in turn, once and then for good. */
#include "fixture.h"

#include <stdlib.h>

typedef struct faults {
  long countdown;
  bool lasting;
  bool struck;
  long live;
} faults;

static void *resize(void *context, void *block, size_t size) {
  faults *plan = context;
  if (size == 0) {
    plan->live--;
    free(block);
    return NULL;
  }
  if (plan->countdown-- == 0 || (plan->struck && plan->lasting)) {
    plan->struck = true;
    return NULL;
  }
  plan->live += block == NULL;
  return realloc(block, size);
}

enum { DEPTH = 20, LINE_TIME = 10 };

static void run_program(fixture *test) {
  lineprof_stack *coroutine = lineprof_stack_new(test->recorder);
  lineprof_add_note(test->recorder, "A note.");
  for (int depth = 0; depth < DEPTH; depth++) {
    int line = 1 + depth % 3 * 10;
    lineprof_function *function = script(test, NULL, line, line + 2);
    lineprof_add_instruction(test->recorder, function,
                             &(lineprof_instruction){"GO", "1", line});
    lineprof_call(test->recorder, function);
    run_line(test, line, LINE_TIME);
    lineprof_call(test->recorder, native(test, "pcall"));
    lineprof_switch(test->recorder, depth % 4 == 1 ? coroutine : NULL);
  }
  lineprof_unwind(test->recorder, 1);
}

static bool run_with_fault(long position, bool lasting) {
  faults plan = {.countdown = position, .lasting = lasting};
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS,
                &(lineprof_allocator){resize, &plan});
  if (test.recorder != NULL) {
    run_program(&test);
    bool struck = plan.struck;
    lineprof_error error;
    plan.lasting &= !struck;
    test.profile = lineprof_recorder_snapshot(test.recorder, &error);
    if (test.profile == NULL) {
      assert_true(plan.struck && !struck);
      assert_int_equal(error.status, LINEPROF_ERROR_MEMORY);
    } else {
      assert_adds_up(test.profile);
      assert_int_equal(test.profile->incomplete, struck);
      assert_int_equal(test.profile->elapsed_ns, DEPTH * LINE_TIME);
    }
  }
  fixture_end(&test);
  assert_int_equal(plan.live, 0);
  return plan.struck;
}

static void every_allocation_can_fail(void **state) {
  (void)state;
  long position = 0;
  while (run_with_fault(position, false) && run_with_fault(position, true)) {
    position++;
  }
  assert_true(position > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_allocation_can_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
