# Profile-guided optimisation of the wired Lua, which wins back much of what
# counting costs: the loop has more live values than the processor has registers,
# and only a profile tells gcc which to keep.
set(training "${CMAKE_CURRENT_BINARY_DIR}/training${suffix}")
set(feedback "${training}/whole.gcda")
set(trainee lineprof_trainee${suffix})
file(MAKE_DIRECTORY "${training}")

add_library(${trainee}_vm OBJECT "${whole_lua}")
lineprof_configure_lua(${trainee}_vm)
# gcc finds a function's profile by a hash that includes this name.
set(same_names -dumpdir "${training}/" -dumpbase whole.c -dumpbase-ext .c)
# Only the files that count. If the libraries and the collector were faster than
# in the user's own Lua, their shares of the time would be too small.
set(counting_files "/lvm[.]c|/ldo[.]c|/counting[.]h|/map[.]h")
target_compile_options(
  ${trainee}_vm PRIVATE -fprofile-generate -g0 ${same_names}
                        "-fprofile-filter-files=${counting_files}")

add_executable(${trainee} "${wired_directory}/lua.c")
lineprof_configure_interpreter(${trainee})
target_link_libraries(${trainee} PRIVATE ${trainee}_vm ${profiler_parts})
target_link_options(${trainee} PRIVATE -fprofile-generate)
set_target_properties(${trainee} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                            "${training}")

# With profiling on and off, since both must be fast. Only a change to Lua makes
# it train again.
set(script "${CMAKE_CURRENT_SOURCE_DIR}/wired/training.lua")
set(train "${training}/${trainee}" "${script}")
# Lua 5.1 has no -E to ignore these.
string(REPLACE . _ init LUA_INIT_${version})
set(cleanly "${CMAKE_COMMAND}" -E env --unset=LUA_INIT --unset=${init})
add_custom_command(
  OUTPUT "${feedback}"
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${feedback}"
  COMMAND ${cleanly} LINEPROF=0 ${train}
  COMMAND ${cleanly} LINEPROF=quiet,out=/dev/null ${train}
  DEPENDS "${script}" $<TARGET_OBJECTS:${trainee}_vm>
  COMMENT "Training the wired Lua ${version}"
  VERBATIM)
add_custom_target(lineprof_training${suffix} DEPENDS "${feedback}")
add_dependencies(lineprof_training${suffix} ${trainee})
add_dependencies(lineprof_wired_vm${suffix} lineprof_training${suffix})

# What the training did not reach is optimised as usual, and not for size.
# The last two flags accept that most functions have no profile.
target_compile_options(
  lineprof_wired_vm${suffix} PRIVATE -fprofile-use -fprofile-partial-training
  ${same_names} -fprofile-correction -Wno-missing-profile)
