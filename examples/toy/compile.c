/*
 * Compiles the toy language. `: name ... ;` defines a function, and the last
 * one is run. `if ... then` and `begin ... until` branch, and `\` starts a
 * comment.
 */
#include "toy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct compiler {
  toy_machine *toy;
  int line;
  bool defining;
  int open[MAX_DEPTH]; /* where each unfinished `if` or `begin` is */
  int open_count;
} compiler;

void toy_fail(const toy_machine *toy, int line, const char *problem) {
  fprintf(stderr, "%s:%d: %s\n", toy->path, line, problem);
  exit(1);
}

static void require(const compiler *state, bool holds, const char *problem) {
  if (!holds) {
    toy_fail(state->toy, state->line, problem);
  }
}

static bool at_line_start(const compiler *state) {
  const toy_machine *toy = state->toy;
  return toy->code_size == toy->functions[toy->function_count - 1].entry ||
         toy->code[toy->code_size - 1].line != state->line;
}

static void emit(compiler *state, toy_opcode opcode, int operand) {
  toy_machine *toy = state->toy;
  require(state, toy->code_size < MAX_CODE, "the program is too long");
  toy->code[toy->code_size] =
      (toy_instruction){opcode, operand, toy->function_count - 1, state->line,
                        at_line_start(state)};
  toy->code_size++;
  toy->functions[toy->function_count - 1].last_line = state->line;
}

static void open_branch(compiler *state) {
  require(state, state->open_count < MAX_DEPTH, "too many open branches");
  state->open[state->open_count++] = state->toy->code_size;
}

static int close_branch(compiler *state) {
  require(state, state->open_count > 0, "no `if` or `begin` is open");
  return state->open[--state->open_count];
}

static void compile_opcode(compiler *state, toy_opcode opcode) {
  if (opcode == IF) {
    open_branch(state);
  } else if (opcode == RETURN) {
    require(state, state->open_count == 0, "a branch is still open");
    state->defining = false;
  }
  emit(state, opcode, opcode == UNTIL ? close_branch(state) : 0);
}

static void compile_label(compiler *state, bool begins) {
  require(state, at_line_start(state), "`begin` and `then` must start a line");
  if (begins) {
    open_branch(state);
    return;
  }
  toy_instruction *branch = &state->toy->code[close_branch(state)];
  require(state, branch->opcode == IF, "`then` has no `if`");
  branch->operand = state->toy->code_size;
}

static void compile_word(compiler *state, const char *word) {
#define SPELL(name, spelling) spelling,
  static const char *const words[] = {TOY_OPCODES(SPELL)};
  for (toy_opcode opcode = RETURN; opcode < OPCODE_COUNT; opcode++) {
    if (strcmp(word, words[opcode]) == 0) {
      compile_opcode(state, opcode);
      return;
    }
  }
  for (int index = 0; index < state->toy->function_count; index++) {
    if (strcmp(word, state->toy->functions[index].name) == 0) {
      emit(state, CALL, index);
      return;
    }
  }
  char *end = NULL;
  long number = strtol(word, &end, 10);
  require(state, *end == '\0' && number == (int)number, "unknown word");
  emit(state, PUSH, (int)number);
}

static void define(compiler *state, const char *name) {
  toy_machine *toy = state->toy;
  require(state, name && strlen(name) < MAX_WORD, "give a short name");
  require(state, toy->function_count < MAX_FUNCTIONS, "too many functions");
  toy_function *function = &toy->functions[toy->function_count++];
  *function =
      (toy_function){.first_line = state->line, .entry = toy->code_size};
  snprintf(function->name, MAX_WORD, "%s", name);
  state->defining = true;
}

static void compile_line(compiler *state, char *text) {
  static const char blanks[] = " \t\r\n";
  for (char *word = strtok(text, blanks); word != NULL && *word != '\\';
       word = strtok(NULL, blanks)) {
    if (!state->defining) {
      require(state, strcmp(word, ":") == 0, "start a function with `:`");
      define(state, strtok(NULL, blanks));
    } else if (strcmp(word, "begin") == 0 || strcmp(word, "then") == 0) {
      compile_label(state, *word == 'b');
    } else {
      compile_word(state, word);
    }
  }
}

void toy_compile(toy_machine *toy, const char *path) {
  compiler state = {.toy = toy};
  toy->path = path;
  FILE *file = fopen(path, "r");
  require(&state, file != NULL, "cannot open the file");
  char *text = NULL;
  for (size_t capacity = 0; getline(&text, &capacity, file) >= 0;) {
    state.line++;
    compile_line(&state, text);
  }
  free(text);
  fclose(file);
  require(&state, toy->function_count > 0 && !state.defining,
          "end with a whole function");
}
