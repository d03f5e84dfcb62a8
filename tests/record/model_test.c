/*
 * Random events, against a model that follows the definitions to the letter: at
 * each step it looks at every frame of every running stack.
 */
#include "fixture.h"

#include <stdlib.h>

enum { FUNCTIONS = 9, LINES = 20, STACKS = 4, DEEPEST = 120, STEPS = 3000 };

static const char *const names[FUNCTIONS] = {"a", "b", "c", "d", "e",
                                             "f", "g", "h", "i"};

typedef struct model_stack {
  lineprof_stack *real;
  int functions[DEEPEST];
  int lines[DEEPEST];
  int depth;
} model_stack;

typedef struct model {
  fixture test;
  lineprof_function *real[FUNCTIONS];
  model_stack stacks[STACKS];
  int chain[STACKS];
  int chain_length;
  figures functions[FUNCTIONS];
  figures lines[LINES];
  unsigned seed;
} model;

static int below(model *world, int limit) {
  return rand_r(&world->seed) % limit;
}

static model_stack *running(model *world) {
  return &world->stacks[world->chain[world->chain_length - 1]];
}

static void pass_time(model *world) {
  int64_t time_ns = below(world, 9000);
  bool functions[FUNCTIONS] = {0};
  bool lines[LINES] = {0};
  int function = -1;
  int line = 0;
  for (int link = 0; link < world->chain_length; link++) {
    const model_stack *stack = &world->stacks[world->chain[link]];
    for (int depth = 0; depth < stack->depth; depth++) {
      functions[function = stack->functions[depth]] = true;
      lines[line = stack->lines[depth]] = true;
    }
  }
  for (int index = 0; index < FUNCTIONS; index++) {
    world->functions[index].total_ns += functions[index] ? time_ns : 0;
    world->functions[index].self_ns += index == function ? time_ns : 0;
  }
  for (int index = 1; index < LINES; index++) {
    world->lines[index].total_ns += lines[index] ? time_ns : 0;
    world->lines[index].self_ns += index == line ? time_ns : 0;
  }
  world->test.now += time_ns;
}

/* Function n has lines 2n + 1 to 2n + 3, so that neighbours share one. */
static void reach_line(model *world) {
  model_stack *stack = running(world);
  int line = 2 * stack->functions[stack->depth - 1] + 1 + below(world, 3);
  stack->lines[stack->depth - 1] = line;
  world->lines[line].count++;
  lineprof_line(world->test.recorder, line);
}

static void call(model *world, bool tail) {
  model_stack *stack = running(world);
  int function = below(world, FUNCTIONS);
  stack->depth += !tail;
  stack->functions[stack->depth - 1] = function;
  world->functions[function].count++;
  (tail ? lineprof_tail_call : lineprof_call)(world->test.recorder,
                                              world->real[function]);
  reach_line(world);
}

/* Returns the chain's length for a stack that is suspended. */
static int link_of(const model *world, int stack) {
  int link = 0;
  while (link < world->chain_length && world->chain[link] != stack) {
    link++;
  }
  return link;
}

static void switch_stack(model *world, bool transfer) {
  int target = below(world, STACKS);
  int link = target == 0 ? 0 : link_of(world, target);
  link -= transfer && link == world->chain_length;
  world->chain[link] = target;
  world->chain_length = link + 1;
  (transfer ? lineprof_transfer : lineprof_switch)(world->test.recorder,
                                                   world->stacks[target].real);
}

static void renew_stack(model *world) {
  int target = 1 + below(world, STACKS - 1);
  int link = link_of(world, target);
  for (world->chain_length -= link < world->chain_length;
       link < world->chain_length; link++) {
    world->chain[link] = world->chain[link + 1];
  }
  if (world->chain_length == 0) {
    world->chain[world->chain_length++] = 0;
  }
  lineprof_stack_free(world->test.recorder, world->stacks[target].real);
  world->stacks[target] =
      (model_stack){.real = lineprof_stack_new(world->test.recorder)};
}

static void be_idle(model *world) {
  lineprof_set_idle(world->test.recorder, true);
  world->test.now += below(world, 9000);
  lineprof_set_idle(world->test.recorder, false);
}

static void step(model *world) {
  model_stack *stack = running(world);
  int choice = below(world, 200);
  if (choice < 20) {
    switch_stack(world, choice < 7);
  } else if (stack->depth == 0 || (choice < 90 && stack->depth < DEEPEST)) {
    call(world, false);
  } else if (choice < 100) {
    call(world, true);
  } else if (choice < 150) {
    stack->depth--;
    lineprof_return(world->test.recorder);
  } else if (choice == 150) {
    stack->depth = below(world, stack->depth);
    lineprof_unwind(world->test.recorder, (size_t)stack->depth);
  } else if (choice == 151 && below(world, 4) == 0) {
    renew_stack(world);
  } else if (choice < 156) {
    be_idle(world);
  } else {
    reach_line(world);
  }
  pass_time(world);
}

static void compare(model *world) {
  const lineprof_profile *profile = look(&world->test);
  for (int line = 1; line < LINES; line++) {
    figures want = world->lines[line];
    assert_figures(line_figures(profile, line), want.count, want.self_ns,
                   want.total_ns);
  }
  for (int index = 0; index < FUNCTIONS; index++) {
    figures want = world->functions[index];
    assert_figures(function_figures(profile, names[index]), want.count,
                   want.self_ns, want.total_ns);
    assert_int_equal(tree_total(profile, names[index]), want.total_ns);
  }
}

static void random_runs_match_the_definitions(void **state) {
  (void)state;
  for (unsigned seed = 1; seed <= 40; seed++) {
    model world = {.seed = seed, .chain_length = 1};
    fixture_start(&world.test, "", LINEPROF_MEASURES_COUNTS, NULL);
    for (int index = 0; index < FUNCTIONS; index++) {
      world.real[index] =
          script(&world.test, names[index], 2 * index + 1, 2 * index + 3);
    }
    for (int index = 1; index < STACKS; index++) {
      world.stacks[index].real = lineprof_stack_new(world.test.recorder);
    }
    for (int count = 1; count <= STEPS; count++) {
      step(&world);
      if (count % 1000 == 0) {
        compare(&world);
      }
    }
    fixture_end(&world.test);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_runs_match_the_definitions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
