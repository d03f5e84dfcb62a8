foreach(name environment events bulk counters model options calibration faults
             simple spans threads)
  add_executable(record_${name}_test ${name}_test.c fixture.c)
  lineprof_configure(record_${name}_test)
  target_include_directories(record_${name}_test
                             PRIVATE "${PROJECT_SOURCE_DIR}/core")
  target_link_libraries(record_${name}_test PRIVATE lineprof_static
                                                    PkgConfig::CMOCKA)
  set_target_properties(
    record_${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                   "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME record.${name} COMMAND record_${name}_test)
endforeach()
