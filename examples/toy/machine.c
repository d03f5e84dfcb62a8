/*
 * The toy's dispatch loop. It is built twice, with TOY_PROFILER as "hooks.h"
 * and as "counters.h", which fill in the profile_ functions.
 */
#include "toy.h"

#include TOY_PROFILER

#include <stdio.h>
#include <time.h>

static unsigned pop(toy_machine *toy, const toy_instruction *at) {
  if (toy->height == 0) {
    toy_fail(toy, at->line, "the stack is empty");
  }
  return toy->values[--toy->height];
}

static void push(toy_machine *toy, const toy_instruction *at, unsigned value) {
  if (toy->height == MAX_DEPTH) {
    toy_fail(toy, at->line, "the stack is full");
  }
  toy->values[toy->height++] = value;
}

static void combine(toy_machine *toy, const toy_instruction *at) {
  unsigned right = pop(toy, at);
  unsigned left = pop(toy, at);
  if (at->opcode == SWAP) {
    push(toy, at, right);
    push(toy, at, left);
  } else if (at->opcode == LESS) {
    push(toy, at, (int)left < (int)right);
  } else {
    push(toy, at, at->opcode == ADD ? left + right : left - right);
  }
}

static void consume(toy_machine *toy, const toy_instruction *at) {
  unsigned value = pop(toy, at);
  if (at->opcode == DUP) {
    push(toy, at, value);
    push(toy, at, value);
  } else if (at->opcode == PRINT) {
    printf("%d\n", (int)value);
  } else if (at->opcode == SLEEP) {
    nanosleep(&(struct timespec){value / 1000, value % 1000 * 1000000L}, NULL);
  }
}

static int call(toy_machine *toy, int index) {
  const toy_instruction *at = &toy->code[index];
  if (toy->stack.depth == MAX_DEPTH) {
    toy_fail(toy, at->line, "too many nested calls");
  }
  profile_call(at->operand);
  toy->stack.calls[toy->stack.depth++] = index;
  return toy->functions[at->operand].entry;
}

static void run(toy_machine *toy) {
  int last = toy->function_count - 1;
  profile_call(last);
  for (int next = toy->functions[last].entry;;) {
    const toy_instruction *at = &toy->code[next++];
    profile_instruction(at);
    switch (at->opcode) {
    case PUSH:
      push(toy, at, (unsigned)at->operand);
      break;
    case CALL:
      next = call(toy, next - 1);
      break;
    case RETURN:
      profile_return();
      if (toy->stack.depth == 0) {
        return;
      }
      next = toy->stack.calls[--toy->stack.depth] + 1;
      break;
    case IF:
    case UNTIL:
      if (pop(toy, at) == 0) {
        profile_jump();
        next = at->operand;
      }
      break;
    case ADD:
    case SUBTRACT:
    case LESS:
    case SWAP:
      combine(toy, at);
      break;
    default:
      consume(toy, at);
    }
  }
}

int main(int count, char **words) {
  static toy_machine toy;
  lineprof_error error = {.message = "out of memory"};
  if (count != 2) {
    fprintf(stderr, "usage: %s PROGRAM\n", words[0]);
    return 2;
  }
  toy_compile(&toy, words[1]);
  if (!profile_start(&toy, &error)) {
    fprintf(stderr, "%s\n", error.message);
    return 2;
  }
  run(&toy);
  /* A recording that is still running saves its profile at exit. */
  return 0;
}
