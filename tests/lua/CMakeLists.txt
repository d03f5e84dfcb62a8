# End-to-end tests: busted runs the built programs as a user would.
find_program(LINEPROF_STOCK_LUA NAMES lua5.4 lua54)
find_program(LINEPROF_BUSTED busted)
pkg_search_module(TEST_LUA lua5.4 lua-5.4 lua54)
if(NOT LINEPROF_STOCK_LUA OR NOT LINEPROF_BUSTED OR NOT TEST_LUA_FOUND)
  lineprof_add_missing_test(
    lua "Lua 5.4, its headers and busted, which scripts/test installs")
  return()
endif()

foreach(name native waits plain_hook)
  add_library(test_${name} MODULE modules/${name}.c)
  lineprof_configure(test_${name})
  target_include_directories(test_${name} SYSTEM
                             PRIVATE ${TEST_LUA_INCLUDE_DIRS})
  set_target_properties(
    test_${name}
    PROPERTIES PREFIX "" OUTPUT_NAME ${name}
               LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules")
endforeach()

set(environment
    "TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
    "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
    "TEST_STOCK_LUA=${LINEPROF_STOCK_LUA}"
    "TEST_NODE_MODULES=${PROJECT_BINARY_DIR}/npm/node_modules"
    "TEST_PRELOAD=${sanitizer_runtime}")

# Each spec works in a directory of its own, which stays for a post-mortem.
# A spec in spec/heavy/ or ../package/ runs only under scripts/test --all.
file(GLOB_RECURSE specs CONFIGURE_DEPENDS spec/*_spec.lua
     "${PROJECT_SOURCE_DIR}/tests/package/*_spec.lua")
foreach(spec IN LISTS specs)
  string(REGEX REPLACE ".*/(.*)_spec.lua$" "\\1" name "${spec}")
  add_test(NAME lua.${name}
           COMMAND "${LINEPROF_STOCK_LUA}" -E "${LINEPROF_BUSTED}"
                   --output plainTerminal --lpath "./?.lua" "${spec}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set(scratch "TEST_SCRATCH_DIR=${CMAKE_CURRENT_BINARY_DIR}/scratch/${name}")
  set_tests_properties(lua.${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "${environment};${scratch}")
  if(spec MATCHES "/(spec/heavy|package)/[^/]*$")
    set_tests_properties(lua.${name} PROPERTIES LABELS heavy)
  endif()
endforeach()
