# What scripts/bench needs built. The benchmark is not a test.
pkg_search_module(BENCH_LUA lua5.4 lua-5.4 lua54)
if(NOT BENCH_LUA_FOUND)
  return()
endif()
foreach(name empty_hook states)
  add_library(bench_${name} MODULE ${name}.c)
  lineprof_configure(bench_${name})
  target_include_directories(bench_${name} SYSTEM
                             PRIVATE ${BENCH_LUA_INCLUDE_DIRS})
  set_target_properties(
    bench_${name}
    PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                                             "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
target_link_libraries(bench_states PRIVATE Threads::Threads)
