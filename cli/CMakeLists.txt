add_executable(
  lineprof_command
  arguments.c diff.c exec.c launch_lua.c main.c merge.c prepare.c report.c run.c
  supervise.c unseen_lua.c)
target_sources(lineprof_command PRIVATE old_profiles.c)
lineprof_configure(lineprof_command)
target_include_directories(lineprof_command PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(
  lineprof_command PRIVATE lineprof_views lineprof_exports lineprof_compare
                           lineprof_static m)
set_target_properties(lineprof_command PROPERTIES OUTPUT_NAME lineprof)
