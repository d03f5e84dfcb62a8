# A test that needs heavy packages gets the label "heavy", and its packages go
# in scripts/support/packages.sh.

# Missing test tools do not stop the build, but must not pass for success.
function(lineprof_add_missing_test name what)
  message(STATUS "The ${name} tests need ${what}")
  add_test(NAME ${name}.missing_tools
           COMMAND sh -c "echo \"These tests need $0.\"; exit 1" "${what}")
endfunction()

# What a system cannot run shows as skipped, and its output has the reason.
function(lineprof_add_skipped_test name reason)
  message(STATUS "The test ${name} is skipped: ${reason}")
  add_test(NAME ${name} COMMAND sh -c "echo \"$0\"; exit 77" "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)

if(CMOCKA_FOUND)
  foreach(directory record report terminal html export compare host fuzz)
    add_subdirectory(${directory})
  endforeach()
else()
  lineprof_add_missing_test(unit "cmocka, which scripts/test installs")
endif()

# A sanitized module loads into a stock interpreter only if the sanitizer's
# runtime came first.
set(sanitizer_runtime "")
if(LINEPROF_SANITIZE MATCHES "address|thread")
  string(SUBSTRING "${CMAKE_MATCH_0}" 0 1 initial)
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" -print-file-name=lib${initial}san.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

add_subdirectory(applications)
add_subdirectory(promises)
add_subdirectory(promises/1.0)
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/toy" toy)
add_subdirectory(lua)
add_subdirectory(luajit)
add_subdirectory(remote)
add_subdirectory(python)
add_subdirectory(bench)
