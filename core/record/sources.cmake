target_sources(lineprof_runtime PRIVATE record/options.c)
