/* Prints all that a compiled program has built in: offsets, sizes and values.
 */
#include <lineprof/lineprof.h>

#define SIZE(type) printf("%s %zu\n", #type, sizeof(type))
#define VALUE(name) printf("%s %d\n", #name, (int)(name))
#define MEMBER(type, name)                                                     \
  print_member(#type "." #name, offsetof(type, name),                          \
               sizeof(__typeof__(((type *)0)->name)))

static void print_member(const char *name, size_t offset, size_t size) {
  printf("%s %zu %zu\n", name, offset, size);
}

/* The size of lineprof_host is left out, because it may grow. */
static void print_structs(void) {
  SIZE(lineprof_error);
  MEMBER(lineprof_error, status);
  MEMBER(lineprof_error, message);
  SIZE(lineprof_allocator);
  MEMBER(lineprof_allocator, resize);
  MEMBER(lineprof_allocator, context);
  SIZE(lineprof_clock);
  MEMBER(lineprof_clock, read);
  MEMBER(lineprof_clock, context);
  SIZE(lineprof_option_info);
  MEMBER(lineprof_option_info, name);
  MEMBER(lineprof_option_info, letter);
  MEMBER(lineprof_option_info, argument);
  MEMBER(lineprof_option_info, fallback);
  MEMBER(lineprof_option_info, help);
  SIZE(lineprof_engine);
  MEMBER(lineprof_engine, runtime);
  MEMBER(lineprof_engine, name);
  MEMBER(lineprof_engine, measures);
  SIZE(lineprof_function_info);
  MEMBER(lineprof_function_info, source);
  MEMBER(lineprof_function_info, name);
  MEMBER(lineprof_function_info, first_line);
  MEMBER(lineprof_function_info, last_line);
  MEMBER(lineprof_function_info, identity);
  MEMBER(lineprof_function_info, lines);
  MEMBER(lineprof_function_info, line_count);
  SIZE(lineprof_frame);
  MEMBER(lineprof_frame, function);
  MEMBER(lineprof_frame, line);
  MEMBER(lineprof_frame, instruction);
  SIZE(lineprof_instruction);
  MEMBER(lineprof_instruction, opcode);
  MEMBER(lineprof_instruction, operands);
  MEMBER(lineprof_instruction, line);
  SIZE(lineprof_sample);
  MEMBER(lineprof_sample, position);
  MEMBER(lineprof_sample, time_ns);
  MEMBER(lineprof_sample, count);
  SIZE(lineprof_registers);
  MEMBER(lineprof_registers, values);
  MEMBER(lineprof_registers, count);
  MEMBER(lineprof_host, size);
  MEMBER(lineprof_host, engine);
  MEMBER(lineprof_host, timing);
  MEMBER(lineprof_host, script);
  MEMBER(lineprof_host, context);
  MEMBER(lineprof_host, interrupt);
  MEMBER(lineprof_host, position);
  MEMBER(lineprof_host, sample);
  MEMBER(lineprof_host, flush);
  MEMBER(lineprof_host, follow);
  MEMBER(lineprof_host, reset);
  MEMBER(lineprof_host, catch_up);
}

static void print_values(void) {
  VALUE(LINEPROF_OK);
  VALUE(LINEPROF_ERROR_MEMORY);
  VALUE(LINEPROF_ERROR_USAGE);
  VALUE(LINEPROF_ERROR_SYSTEM);
  VALUE(LINEPROF_ERROR_FORMAT);
  VALUE(LINEPROF_MEASURES_COUNTS);
  VALUE(LINEPROF_MEASURES_RECURSION);
  VALUE(LINEPROF_MEASURES_SAMPLES);
  VALUE(LINEPROF_MEASURES_INSTRUCTIONS);
  VALUE(LINEPROF_MEASURES_COLLECTOR);
  VALUE(LINEPROF_MEASURES_ALLOCATIONS);
  VALUE(LINEPROF_MEASURES_HEAP);
  VALUE(LINEPROF_ROW_OUTSIDE);
  VALUE(LINEPROF_ROW_COLLECTOR);
  VALUE(LINEPROF_ROW_UNSEEN);
  VALUE(LINEPROF_ROW_OVERFLOW);
  VALUE(LINEPROF_PROBE_LINES);
  VALUE(LINEPROF_PROBE_STEPS);
  VALUE(LINEPROF_PROBE_LOOP);
  VALUE(LINEPROF_PROBE_CALLS);
  VALUE(LINEPROF_PROBE_NATIVE_CALLS);
  VALUE(LINEPROF_PROBE_DETOURS);
  VALUE(LINEPROF_FIGURE_COLLECTIONS);
  VALUE(LINEPROF_FIGURE_PEAK_BYTES);
  VALUE(LINEPROF_FIGURE_GROWTH_BYTES);
  VALUE(LINEPROF_TIMING_EVENTS);
  VALUE(LINEPROF_TIMING_THREAD);
  VALUE(LINEPROF_TIMING_SIGNAL);
  VALUE(LINEPROF_ACTIVITY_RUNNING);
  VALUE(LINEPROF_ACTIVITY_IDLE);
  VALUE(LINEPROF_ACTIVITY_HIDDEN);
}

int main(void) {
  print_structs();
  print_values();
  return 0;
}
