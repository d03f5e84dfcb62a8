# The programs that the attach specs in ../lua/spec read, and the tests in C.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(host "${PROJECT_SOURCE_DIR}/hosts/lua-remote")

# An application with a Lua inside it, and no symbol left.
function(lineprof_add_target name lua)
  add_executable(remote_${name} target.c natives.c)
  lineprof_configure(remote_${name})
  target_link_libraries(remote_${name} PRIVATE ${lua} Threads::Threads m)
  target_link_options(remote_${name} PRIVATE -s)
  if(NOT LINEPROF_SANITIZE)
    target_link_options(remote_${name} PRIVATE -static)
  endif()
  set_target_properties(remote_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

# The same, with a field put in before `anchor`, as a fork of Lua might.
function(lineprof_add_changed_target name header anchor)
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/${name}.source")
  file(COPY "${source}/" DESTINATION "${copy}" FILES_MATCHING PATTERN "l*.[ch]"
       PATTERN ${header} EXCLUDE)
  file(READ "${source}/${header}" text)
  string(REPLACE "${anchor}" "void *added[2]; ${anchor}" text "${text}")
  file(GENERATE OUTPUT "${copy}/${header}" CONTENT "${text}")
  lineprof_add_compiler(remote_${name}_lua "${copy}")
  target_compile_options(remote_${name}_lua PRIVATE -O0)
  lineprof_add_target(${name} remote_${name}_lua)
endfunction()

# A program with one version's readers and compiler in it.
function(lineprof_add_reading_program target version)
  add_executable(${target} ${ARGN})
  lineprof_configure(${target})
  target_include_directories(
    ${target} PRIVATE "${host}" "${PROJECT_SOURCE_DIR}/hosts/lua"
                      "${PROJECT_SOURCE_DIR}/core" ../fuzz)
  target_link_libraries(
    ${target} PRIVATE lineprof_remote_readers${version}
                      lineprof_compiler${version} lineprof_remote m)
endfunction()

# Like those in ../fuzz. Without libFuzzer, it is given seeded inputs.
function(lineprof_add_image_fuzzer version)
  set(target fuzz_remote${version})
  lineprof_add_reading_program(${target} ${version} fuzz.c image.c)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             "${PROJECT_BINARY_DIR}/tests/fuzz")
  if(LINEPROF_SANITIZE MATCHES fuzzer)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE damage.c)
    add_test(NAME remote.images${version} COMMAND ${target})
  endif()
endfunction()

foreach(version IN LISTS lua_versions)
  get_property(headers GLOBAL PROPERTY lineprof_lua_headers_${version})
  get_property(source GLOBAL PROPERTY lineprof_lua_source_${version})
  if(source)
    lineprof_add_target(target${version} lineprof_compiler${version})
    lineprof_add_image_fuzzer(${version})
  endif()
  if(source AND CMOCKA_FOUND)
    set(target remote_position_test${version})
    lineprof_add_reading_program(${target} ${version} position_test.c)
    target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA)
    add_test(NAME remote.position${version} COMMAND ${target})
  endif()
  if(source AND version STREQUAL 5.4)
    lineprof_add_changed_target(changed_states lstate.h "global_State *l_G;")
    lineprof_add_changed_target(changed_functions lobject.h "int sizecode;")
  endif()
endforeach()

if(CMOCKA_FOUND)
  add_executable(remote_system_test system_test.c)
  lineprof_configure(remote_system_test)
  target_include_directories(remote_system_test PRIVATE "${host}")
  target_link_libraries(remote_system_test PRIVATE lineprof_remote
                                                   PkgConfig::CMOCKA)
  add_test(NAME remote.system COMMAND remote_system_test)
  set_tests_properties(remote.system PROPERTIES TIMEOUT 120)
endif()
