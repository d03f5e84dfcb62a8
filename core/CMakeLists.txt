# What runs inside a profiled process, and so needs only libc and uthash.
add_library(
  lineprof_runtime OBJECT
  base/arena.c base/error.c base/output.c base/sink.c base/text.c
  base/version.c
  profile/layout.c profile/profile.c profile/save.c profile/totals.c
  report/annotate.c report/header.c report/hottest.c report/json.c
  report/listing.c report/names.c report/numbers.c report/report.c
  report/summary.c report/table.c report/view.c)
lineprof_configure(lineprof_runtime)
target_include_directories(lineprof_runtime PRIVATE .)
include(record/sources.cmake)

# What reads a saved profile.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
add_library(lineprof_reader OBJECT profile/decode.c profile/load.c
                                   profile/validate.c)
lineprof_configure(lineprof_reader)
target_include_directories(lineprof_reader PRIVATE .)
target_link_libraries(lineprof_reader PRIVATE PkgConfig::JANSSON)

# liblineprof is both together.
foreach(linkage static shared)
  set(library lineprof_${linkage})
  string(TOUPPER ${linkage} type)
  add_library(${library} ${type} $<TARGET_OBJECTS:lineprof_runtime>
                                 $<TARGET_OBJECTS:lineprof_reader>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lineprof)
  target_include_directories(
    ${library} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(${library} PRIVATE PkgConfig::JANSSON Threads::Threads
                                           ${CMAKE_DL_LIBS} m)
endforeach()
set_target_properties(
  lineprof_shared PROPERTIES VERSION ${PROJECT_VERSION}
                             SOVERSION ${PROJECT_VERSION_MAJOR})
# Handlers for exit, fork and signals point into it, so it must stay loaded.
target_link_options(lineprof_shared PRIVATE "LINKER:-z,nodelete")
install(TARGETS lineprof_static lineprof_shared DESTINATION lib)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/lineprof" TYPE INCLUDE)

add_executable(
  lineprof_command
  cli/arguments.c cli/exec.c cli/launch_lua.c cli/main.c cli/prepare.c
  cli/report.c cli/run.c cli/supervise.c cli/unseen_lua.c)
lineprof_configure(lineprof_command)
target_include_directories(lineprof_command PRIVATE .)
target_link_libraries(lineprof_command PRIVATE lineprof_static)
set_target_properties(lineprof_command PROPERTIES OUTPUT_NAME lineprof)
# It finds the interpreter and the module by their places relative to bin/.
install(TARGETS lineprof_command DESTINATION bin)

# The views that only the command has, and so may use other libraries.
foreach(folder report/terminal report/html report/export compare)
  include(${folder}/sources.cmake)
endforeach()
