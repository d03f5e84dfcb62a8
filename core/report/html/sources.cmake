target_sources(lineprof_command PRIVATE report/html/formats.c)
