# End-to-end tests: busted runs the built programs as a user would.
find_program(LINEPROF_STOCK_LUA NAMES lua5.4 lua54)
find_program(LINEPROF_BUSTED busted)
pkg_search_module(TEST_LUA lua5.4 lua-5.4 lua54)
if(NOT LINEPROF_STOCK_LUA OR NOT LINEPROF_BUSTED OR NOT TEST_LUA_FOUND)
  lineprof_add_missing_test(
    lua "Lua 5.4, its headers and busted, which scripts/test installs")
  return()
endif()

# Sets `stock_lua`: the system's, or else one built from the unwired source.
function(lineprof_find_stock_lua version)
  string(REPLACE . "" digits ${version})
  find_program(LINEPROF_STOCK_LUA_${version} NAMES lua${version} lua${digits})
  set(stock_lua "${LINEPROF_STOCK_LUA_${version}}" PARENT_SCOPE)
  get_property(source GLOBAL PROPERTY lineprof_lua_source_${version})
  if(NOT LINEPROF_STOCK_LUA_${version} AND source)
    file(GLOB files "${source}/l*.c")
    list(FILTER files EXCLUDE REGEX "/(lua|luac|ltests)[.]c$")
    add_library(stock_vm${version} OBJECT ${files})
    target_compile_definitions(stock_vm${version} PUBLIC LUA_USE_LINUX)
    target_compile_options(stock_vm${version} PUBLIC -O2)
    set_target_properties(stock_vm${version}
                          PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    foreach(program lua luac)
      add_executable(stock_${program}${version} "${source}/${program}.c")
      target_link_libraries(stock_${program}${version}
                            PRIVATE stock_vm${version} m ${CMAKE_DL_LIBS})
      set_target_properties(
        stock_${program}${version}
        PROPERTIES ENABLE_EXPORTS ON EXPORT_COMPILE_COMMANDS OFF
                   OUTPUT_NAME ${program}${version}
                   RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endforeach()
    set(stock_lua "${CMAKE_CURRENT_BINARY_DIR}/lua${version}" PARENT_SCOPE)
  endif()
endfunction()

function(lineprof_add_test_modules version suffix)
  get_property(headers GLOBAL PROPERTY lineprof_lua_headers_${version})
  file(GLOB modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/modules" modules/*.c)
  list(TRANSFORM modules REPLACE "[.]c$" "")
  foreach(name IN LISTS modules)
    add_library(test_${name}${suffix} MODULE modules/${name}.c)
    lineprof_configure(test_${name}${suffix})
    target_include_directories(test_${name}${suffix} SYSTEM PRIVATE ${headers})
    set_target_properties(
      test_${name}${suffix}
      PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                 "${CMAKE_CURRENT_BINARY_DIR}/modules${suffix}")
  endforeach()
endfunction()

# Each spec works in a directory of its own, which stays for a post-mortem.
# A spec in spec/heavy/ or ../package/ runs only under scripts/test --all.
function(lineprof_add_spec spec version suffix)
  string(REGEX REPLACE ".*/(.*)_spec.lua$" "lua${suffix}.\\1" name "${spec}")
  add_test(NAME ${name}
           COMMAND "${LINEPROF_STOCK_LUA}" -E "${LINEPROF_BUSTED}"
                   --output plainTerminal --lpath "./?.lua" "${spec}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set(environment
      "TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
      "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
      "TEST_LUA_VERSION=${version}"
      "TEST_STOCK_LUA=${stock_lua}"
      "TEST_NODE_MODULES=${PROJECT_BINARY_DIR}/npm/node_modules"
      "TEST_PRELOAD=${sanitizer_runtime}"
      "TEST_SCRATCH_DIR=${CMAKE_CURRENT_BINARY_DIR}/scratch/${name}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "${environment}")
  if(spec MATCHES "/(spec/heavy|package)/[^/]*$")
    set_tests_properties(${name} PROPERTIES LABELS heavy)
  endif()
endfunction()

# The specs of the host run on every version, as lua5.1.calls and so on. Those
# of the command and its reports need only one.
set(host_specs
    calls clocks control_flow coroutines debug_library encodings endings errors
    fork generated instructions interpreter libraries limits live memory names
    other_hooks sampling signals snapshots sources spans start_stop time
    versions wrap)
list(JOIN host_specs "|" host_specs)
file(GLOB_RECURSE specs CONFIGURE_DEPENDS spec/*_spec.lua
     "${PROJECT_SOURCE_DIR}/tests/package/*_spec.lua")

foreach(version IN LISTS lua_versions)
  string(REPLACE 5.4 "" suffix ${version})
  set(chosen ${specs})
  if(suffix)
    list(FILTER chosen INCLUDE REGEX "/spec/(${host_specs})_spec.lua$")
  endif()
  lineprof_find_stock_lua(${version})
  lineprof_add_test_modules(${version} "${suffix}")
  foreach(spec IN LISTS chosen)
    lineprof_add_spec("${spec}" ${version} "${suffix}")
  endforeach()
endforeach()
