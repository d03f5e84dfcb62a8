target_sources(lineprof_runtime PRIVATE profile/profile.c)
