/*
 * glibc's on_exit, for the interpreter's one handler. musl tells no handler the
 * exit status, so the linker leads main and the calls of exit through here.
 */
#include "wired/on_exit.h"

static lp_exit_handler *handler;
static void *handler_argument;
static int exit_status;

static void call_handler(void) { handler(exit_status, handler_argument); }

int on_exit(lp_exit_handler *function, void *argument) {
  handler = function;
  handler_argument = argument;
  return atexit(call_handler);
}

int __real_main(int count, char **arguments);
int __wrap_main(int count, char **arguments);
_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);

int __wrap_main(int count, char **arguments) {
  return exit_status = __real_main(count, arguments);
}

void __wrap_exit(int status) { __real_exit(exit_status = status); }
