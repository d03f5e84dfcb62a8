target_sources(lineprof_command PRIVATE report/export/formats.c)
