# What scripts/bench needs built. The benchmark is not a test.
pkg_search_module(BENCH_LUA lua5.4 lua-5.4 lua54)
if(BENCH_LUA_FOUND)
  add_library(bench_empty_hook MODULE empty_hook.c)
  lineprof_configure(bench_empty_hook)
  target_include_directories(bench_empty_hook SYSTEM
                             PRIVATE ${BENCH_LUA_INCLUDE_DIRS})
  set_target_properties(
    bench_empty_hook
    PROPERTIES PREFIX "" OUTPUT_NAME empty_hook LIBRARY_OUTPUT_DIRECTORY
                                                "${CMAKE_CURRENT_BINARY_DIR}")
endif()
