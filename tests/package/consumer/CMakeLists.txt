# Another project that uses lineprof: from the git URL in REPOSITORY, or else
# from an installation. EMBED is the path of examples/embed.c.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)
include(CTest)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(lineprof GIT_REPOSITORY "${REPOSITORY}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(lineprof)
else()
  find_package(lineprof 1.0 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(host_shared host.c)
target_link_libraries(host_shared PRIVATE lineprof::lineprof)
add_executable(host_static host.c)
target_link_libraries(host_static PRIVATE lineprof::static)

find_package(PkgConfig REQUIRED)
pkg_check_modules(OWN_LUA REQUIRED IMPORTED_TARGET lua5.4)
add_executable(embed_stock "${EMBED}")
target_link_libraries(embed_stock PRIVATE lineprof::lua PkgConfig::OWN_LUA)

if(TARGET lineprof::wired)
  add_executable(embed_wired "${EMBED}")
  target_link_libraries(embed_wired PRIVATE lineprof::wired)
endif()

add_test(NAME consumer COMMAND lineprof::command --version)
