# The fuzz targets. scripts/fuzz links them with libFuzzer. Any other build
# replays the files in inputs/, which are seeds and what the fuzzer has found.
foreach(name options profile)
  add_executable(fuzz_${name} ${name}.c)
  lineprof_configure(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}/core")
  target_link_libraries(fuzz_${name} PRIVATE lineprof_static)
  set_property(TARGET fuzz_${name} PROPERTY RUNTIME_OUTPUT_DIRECTORY
                                            "${CMAKE_CURRENT_BINARY_DIR}")
  if(LINEPROF_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${inputs})
    set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 60)
  endif()
endforeach()

if(LINEPROF_SANITIZE MATCHES fuzzer)
  target_sources(fuzz_profile PRIVATE numbers.c)
endif()

target_link_libraries(fuzz_profile PRIVATE lineprof_views lineprof_compare
                                           lineprof_exports m)
