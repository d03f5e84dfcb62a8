add_executable(export_failures_test failures_test.c ../report/fixture.c)
lineprof_configure(export_failures_test)
target_include_directories(export_failures_test
                           PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(export_failures_test
                      PRIVATE lineprof_exports lineprof_static PkgConfig::CMOCKA)
set_target_properties(
  export_failures_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                  "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME export.failures COMMAND export_failures_test)
