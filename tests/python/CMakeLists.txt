# End-to-end tests of the Python host, on each Python that it was built for.
function(lineprof_add_python_tests version label)
  get_target_property(python lineprof_python${version} LINEPROF_INTERPRETER)
  set(environment "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
                  "TEST_PRELOAD=${sanitizer_runtime}")
  foreach(name IN LISTS ARGN)
    add_test(NAME python${version}.${name}
             COMMAND "${python}" -B -m unittest ${name}_test
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(python${version}.${name} PROPERTIES
                         ENVIRONMENT "${environment}" LABELS "${label}")
  endforeach()
endfunction()

foreach(version 3.11 3.12 3.13 3.14)
  if(TARGET lineprof_python${version})
    lineprof_add_python_tests(${version} "" counts launch module concurrency)
    lineprof_add_python_tests(${version} heavy greenlets)
    set(newest_python ${version})
  endif()
endforeach()
if(newest_python)
  lineprof_add_python_tests(${newest_python} "" views)
  lineprof_add_python_tests(${newest_python} heavy package tools)
endif()
