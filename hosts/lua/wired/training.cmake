# Profile-guided optimisation of the wired Lua, which wins back much of what
# counting costs: the loop has more live values than the processor has registers,
# and only a profile tells gcc which to keep.
set(training "${CMAKE_CURRENT_BINARY_DIR}/training")
set(feedback "${training}/whole.gcda")
file(MAKE_DIRECTORY "${training}")

add_library(lineprof_trainee_vm OBJECT "${whole_lua}")
lineprof_configure_lua(lineprof_trainee_vm)
# gcc finds a function's profile by a hash that includes this name.
set(same_names -dumpdir "${training}/" -dumpbase whole.c -dumpbase-ext .c)
# Only the files that count. If the libraries and the collector were faster than
# in the user's own Lua, their shares of the time would be too small.
set(counting_files "/lvm[.]c|/ldo[.]c|/wiring[.]h")
target_compile_options(
  lineprof_trainee_vm PRIVATE -fprofile-generate -g0 ${same_names}
                              "-fprofile-filter-files=${counting_files}")

add_executable(lineprof_trainee "${wired_directory}/lua.c")
lineprof_configure_lua(lineprof_trainee)
target_link_libraries(lineprof_trainee PRIVATE lineprof_trainee_vm
                                               ${profiler_parts})
target_link_options(lineprof_trainee PRIVATE -fprofile-generate)
set_target_properties(lineprof_trainee PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  "${training}")

# With profiling on and off, since both must be fast. Only a change to Lua makes
# it train again.
set(script "${CMAKE_CURRENT_SOURCE_DIR}/wired/training.lua")
set(train "${training}/lineprof_trainee" -E "${script}")
add_custom_command(
  OUTPUT "${feedback}"
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${feedback}"
  COMMAND "${CMAKE_COMMAND}" -E env LINEPROF=0 ${train}
  COMMAND "${CMAKE_COMMAND}" -E env LINEPROF=quiet,out=/dev/null ${train}
  DEPENDS "${script}" $<TARGET_OBJECTS:lineprof_trainee_vm>
  COMMENT "Training the wired Lua"
  VERBATIM)
add_custom_target(lineprof_training DEPENDS "${feedback}")
add_dependencies(lineprof_training lineprof_trainee)
add_dependencies(lineprof_wired_vm lineprof_training)

# What the training did not reach is optimised as usual, and not for size.
# The last two flags accept that most functions have no profile.
target_compile_options(
  lineprof_wired_vm PRIVATE -fprofile-use -fprofile-partial-training
  ${same_names} -fprofile-correction -Wno-missing-profile)
