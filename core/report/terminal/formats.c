#include "report/format.h"

#include "report/terminal/views.h"

const lp_format lp_terminal_formats[] = {
    {"functions", "a table of functions; with --function, callers and callees",
     lp_write_functions, false},
    {"tree", "the call tree, its leaves, and collection and memory",
     lp_write_tree, false},
    {"bytecode", "counts and time per opcode, and per instruction of each line",
     lp_write_bytecode, false},
    {"spans",
     "the durations of frames or requests, and why the slowest were slow",
     lp_write_spans, false},
    {"memory", "the lines that keep most alive, or that allocate most",
     lp_write_memory, false},
    {"jit", "the lines that lose most time to the interpreter, and why",
     lp_write_jit, false},
    {0},
};
