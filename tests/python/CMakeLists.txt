# End-to-end tests of the Python host, with the Python whose headers built it.
if(NOT TARGET lineprof_python)
  return()
endif()

find_program(LINEPROF_TEST_PYTHON python3.11 REQUIRED
             HINTS "${LINEPROF_PYTHON_PREFIX}/bin")
set(environment "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
                "TEST_PRELOAD=${sanitizer_runtime}")
foreach(name counts launch module views)
  add_test(NAME python.${name}
           COMMAND "${LINEPROF_TEST_PYTHON}" -B -m unittest ${name}_test
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
