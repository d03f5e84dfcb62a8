# A test that needs heavy packages gets the label "heavy", and its packages go
# in scripts/support/packages.sh.

# Missing test tools do not stop the build, but must not pass for success.
function(lineprof_add_missing_test name what)
  message(STATUS "The ${name} tests need ${what}")
  add_test(NAME ${name}.missing_tools
           COMMAND sh -c "echo \"These tests need $0.\"; exit 1" "${what}")
endfunction()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)

if(CMOCKA_FOUND)
  foreach(directory record report terminal html export compare host fuzz)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt")
      add_subdirectory(${directory})
    endif()
  endforeach()
else()
  lineprof_add_missing_test(unit "cmocka, which scripts/test installs")
endif()

add_subdirectory(applications)
add_subdirectory(lua)
add_subdirectory(bench)
