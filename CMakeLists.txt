cmake_minimum_required(VERSION 3.18)
project(lineprof VERSION 1.0.0 LANGUAGES C)

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)

add_subdirectory(core)
add_subdirectory(hosts/lua)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
