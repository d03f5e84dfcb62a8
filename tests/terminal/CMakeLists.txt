file(GLOB views CONFIGURE_DEPENDS
     "${PROJECT_SOURCE_DIR}/core/report/terminal/*.c")
add_executable(terminal_test views_test.c ../report/fixture.c ${views})
lineprof_configure(terminal_test)
target_include_directories(terminal_test PRIVATE "${PROJECT_SOURCE_DIR}/core"
                                                 ../report)
target_link_libraries(terminal_test PRIVATE lineprof_static PkgConfig::CMOCKA)
set_target_properties(terminal_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME terminal.views COMMAND terminal_test)
