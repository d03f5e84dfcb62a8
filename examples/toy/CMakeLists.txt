# The toy machine, once with each way of embedding lineprof.
foreach(way hooks counters)
  add_executable(toy-${way} compile.c machine.c)
  lineprof_configure(toy-${way})
  target_compile_definitions(toy-${way} PRIVATE TOY_PROFILER="${way}.h")
  target_link_libraries(toy-${way} PRIVATE lineprof::lineprof)
  set_target_properties(toy-${way} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              "${PROJECT_BINARY_DIR}/examples")
endforeach()
