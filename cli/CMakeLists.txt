add_executable(
  lineprof_command
  arguments.c diff.c exec.c executable.c installation.c launch_lua.c
  lua_names.c main.c merge.c old_profiles.c prepare.c report.c run.c supervise.c
  unseen.c unseen_lua.c)
lineprof_configure(lineprof_command)
target_include_directories(lineprof_command PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(
  lineprof_command PRIVATE lineprof_views lineprof_exports lineprof_compare
                           lineprof_static m)
set_target_properties(lineprof_command PROPERTIES OUTPUT_NAME lineprof)
