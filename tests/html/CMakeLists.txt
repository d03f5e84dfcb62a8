# A build without CodeMirror links missing.c, which no other build compiles.
add_executable(html_missing_test missing_test.c
               "${PROJECT_SOURCE_DIR}/core/report/html/missing.c")
lineprof_configure(html_missing_test)
target_include_directories(html_missing_test
                           PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(html_missing_test PRIVATE lineprof_static
                                                PkgConfig::CMOCKA)
set_target_properties(html_missing_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME html.missing COMMAND html_missing_test)

# The page itself. One process starts each browser once.
foreach(browser chromium firefox)
  set(environment
      "TEST_BROWSER=${browser}"
      "TEST_COMMAND=$<TARGET_FILE:lineprof_command>"
      "TEST_NODE_MODULES=${PROJECT_BINARY_DIR}/npm/node_modules"
      "TEST_SCRATCH_DIR=${CMAKE_CURRENT_BINARY_DIR}/${browser}")
  add_test(NAME html.${browser} COMMAND node browser_test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(html.${browser} PROPERTIES LABELS heavy TIMEOUT 600
                                                  ENVIRONMENT "${environment}")
endforeach()
