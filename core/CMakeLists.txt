# What runs inside a profiled process, and so needs only libc and uthash.
add_library(lineprof_runtime OBJECT base/arena.c base/error.c base/version.c)
lineprof_configure(lineprof_runtime)
target_include_directories(lineprof_runtime PRIVATE .)

include(record/sources.cmake)
include(report/sources.cmake)
