foreach(name command file json listing output text totals)
  add_executable(report_${name}_test ${name}_test.c fixture.c)
  lineprof_configure(report_${name}_test)
  target_include_directories(report_${name}_test
                             PRIVATE "${PROJECT_SOURCE_DIR}/core")
  target_link_libraries(report_${name}_test
                        PRIVATE lineprof_static PkgConfig::CMOCKA
                                PkgConfig::LINEPROF_JANSSON)
  set_target_properties(
    report_${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                   "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME report.${name} COMMAND report_${name}_test)
endforeach()

add_dependencies(report_command_test lineprof_command)
target_compile_definitions(report_command_test
                           PRIVATE "COMMAND=\"$<TARGET_FILE:lineprof_command>\"")
