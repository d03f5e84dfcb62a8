target_sources(lineprof_command PRIVATE report/terminal/formats.c)
