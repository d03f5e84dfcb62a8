#include <lineprof/lineprof.h>

#include <stdarg.h>

bool lineprof_fail(lineprof_error *error, lineprof_status status,
                   const char *format, ...) {
  if (error != NULL) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
  }
  return false;
}
