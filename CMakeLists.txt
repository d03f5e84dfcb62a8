cmake_minimum_required(VERSION 3.18)
project(lineprof VERSION 1.0.0 LANGUAGES C)

# Inside another project, it adds targets and leaves the rest to that project.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(LINEPROF_INSTALL "Let cmake --install install lineprof" ${top_level})
if(top_level)
  include(CTest)
endif()
include(cmake/Compiler.cmake)

set(LINEPROF_HTML_LANGUAGES "lua;python"
    CACHE STRING "The CodeMirror modes that the HTML report carries")

add_subdirectory(core)
add_subdirectory(cli)
add_subdirectory(hosts/lua)
add_subdirectory(hosts/python)
include(cmake/Targets.cmake)
if(LINEPROF_INSTALL)
  include(cmake/Install.cmake)
endif()
if(top_level AND LINEPROF_INSTALL)
  include(packaging/debian/package.cmake)
endif()
if(top_level AND BUILD_TESTING)
  add_subdirectory(tests)
endif()
