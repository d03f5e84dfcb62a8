# Programs that embed Lua. Each saves its profiles in its working directory.
function(lineprof_add_host_test name)
  add_executable(host_${name}_test ${name}_test.c)
  lineprof_configure(host_${name}_test)
  target_link_libraries(host_${name}_test PRIVATE ${ARGN} PkgConfig::CMOCKA)
  set_property(TARGET host_${name}_test PROPERTY RUNTIME_OUTPUT_DIRECTORY
                                                 "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME host.${name} COMMAND host_${name}_test)
  set_tests_properties(host.${name} PROPERTIES TIMEOUT 300)
endfunction()

lineprof_add_host_test(gate lineprof_static)
lineprof_add_host_test(idle lineprof_static)
target_include_directories(host_idle_test PRIVATE "${PROJECT_SOURCE_DIR}/core")

pkg_search_module(HOST_LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54)
if(HOST_LUA_FOUND AND TARGET lineprof_module)
  lineprof_add_host_test(unload PkgConfig::HOST_LUA)
  add_dependencies(host_unload_test lineprof_module)
  target_compile_definitions(
    host_unload_test PRIVATE "MODULE=\"$<TARGET_FILE:lineprof_module>\"")
endif()

if(NOT TARGET lineprof_wired)
  lineprof_add_missing_test(host "Lua's source, which scripts/build fetches")
  return()
endif()

# ThreadSanitizer does not follow _longjmp, so its record of the stack would
# grow with each error and yield. In glibc the two names are one function.
if(LINEPROF_SANITIZE MATCHES thread)
  target_compile_definitions(lineprof_wired_vm PRIVATE _longjmp=longjmp)
endif()

# The wired Lua comes first, and so records. liblineprof only adds the reader.
add_library(host_fixture OBJECT fixture.c)
lineprof_configure(host_fixture)
target_include_directories(host_fixture PUBLIC "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(host_fixture PUBLIC lineprof_wired lineprof_static
                                          PkgConfig::CMOCKA Threads::Threads)
foreach(name allocator arena faults many_states sampling second_state
             spans threads torture)
  lineprof_add_host_test(${name} host_fixture)
endforeach()

# One set of tests, on two kinds of task.
add_library(host_turns OBJECT turns.c)
lineprof_configure(host_turns)
target_link_libraries(host_turns PRIVATE host_fixture)
lineprof_add_host_test(thread_turns host_turns host_fixture)
include(CheckFunctionExists)
check_function_exists(makecontext LINEPROF_HAS_MAKECONTEXT)
if(LINEPROF_HAS_MAKECONTEXT)
  lineprof_add_host_test(fiber_turns host_turns host_fixture)
else()
  lineprof_add_skipped_test(host.fiber_turns "the C library has no makecontext")
endif()

# The stage for ThreadSanitizer builds this target, and runs this label.
add_custom_target(host_threaded_tests)
foreach(name arena gate second_state thread_turns threads torture)
  add_dependencies(host_threaded_tests host_${name}_test)
  set_property(TEST host.${name} PROPERTY LABELS threaded)
endforeach()

target_compile_definitions(
  host_torture_test PRIVATE "SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/torture.lua\"")
if(LINEPROF_SANITIZE)
  target_compile_definitions(host_faults_test PRIVATE STRIDE=5)
  target_compile_definitions(host_torture_test PRIVATE QUICK_SEEDS=3)
else()
  target_compile_definitions(host_faults_test PRIVATE STRIDE=1)
  target_compile_definitions(host_torture_test PRIVATE QUICK_SEEDS=6)
endif()
