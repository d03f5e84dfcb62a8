foreach(name align merge)
  set(program compare_${name}_test)
  add_executable(${program} ${name}_test.c)
  lineprof_configure(${program})
  target_link_libraries(${program} PRIVATE lineprof_compare lineprof_static
                                           PkgConfig::CMOCKA)
  set_property(TARGET ${program} PROPERTY RUNTIME_OUTPUT_DIRECTORY
                                          "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME compare.${name} COMMAND ${program})
endforeach()
