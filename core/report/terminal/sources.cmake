target_sources(
  lineprof_views
  PRIVATE report/terminal/branches.c
          report/terminal/bytecode.c
          report/terminal/choice.c
          report/terminal/formats.c
          report/terminal/functions.c
          report/terminal/grid.c
          report/terminal/heap.c
          report/terminal/jit.c
          report/terminal/memory.c
          report/terminal/spans.c
          report/terminal/tree.c)
