file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lineprof_command ${sources})
lineprof_configure(lineprof_command)
target_include_directories(lineprof_command PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(
  lineprof_command PRIVATE lineprof_views lineprof_exports lineprof_compare
                           lineprof_remote lineprof_static m)
# The remote engine's plug-ins take the core from here.
set_target_properties(lineprof_command PROPERTIES OUTPUT_NAME lineprof
                                                  ENABLE_EXPORTS ON)
