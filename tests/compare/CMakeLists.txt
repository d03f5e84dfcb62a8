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

# It follows one fact through every report, and so links them all.
add_executable(compare_uncounted_test uncounted_test.c ../report/fixture.c)
lineprof_configure(compare_uncounted_test)
target_link_libraries(
  compare_uncounted_test PRIVATE lineprof_views lineprof_exports
                                 lineprof_compare lineprof_static PkgConfig::CMOCKA)
set_property(TARGET compare_uncounted_test
             PROPERTY RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME compare.uncounted COMMAND compare_uncounted_test)
