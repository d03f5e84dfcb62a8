# Programs written against release 1.0. promises_spec.lua runs them. They and
# the saved profiles are never edited: a later release adds files of its own.
add_executable(promised_host host.c)
lineprof_configure(promised_host)
target_link_libraries(promised_host PRIVATE lineprof::lineprof)
set_target_properties(promised_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               "${CMAKE_CURRENT_BINARY_DIR}")
