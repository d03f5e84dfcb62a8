# Programs written against release 1.0, whose headers are frozen in include/.
# promises_spec.lua runs them. Nothing in this folder is ever edited.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(frozen "${CMAKE_CURRENT_SOURCE_DIR}/include")

function(lineprof_add_promise name source)
  add_executable(promised_${name} "${source}")
  lineprof_configure(promised_${name})
  target_link_libraries(promised_${name} PRIVATE ${ARGN})
  set_target_properties(promised_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

# NAME_frozen stands for a program that was compiled then, and NAME_today for
# one whose source is compiled again now. Both link today's libraries.
function(lineprof_add_promise_twice name)
  lineprof_add_promise(${name}_today ${ARGN})
  lineprof_add_promise(${name}_frozen ${ARGN})
  target_include_directories(promised_${name}_frozen BEFORE PRIVATE "${frozen}")
endfunction()

lineprof_add_promise_twice(host ../host.c lineprof::lineprof)
lineprof_add_promise_twice(fast_host fast_host.c lineprof::lineprof)
lineprof_add_promise_twice(layout layout.c)

# Sets `result` to the prototypes of a frozen header.
function(lineprof_read_prototypes header result)
  file(READ "${frozen}/lineprof/${header}" text)
  string(REGEX MATCHALL "\nLINEPROF_API [^;]*" prototypes "${text}")
  set(${result} "${prototypes}" PARENT_SCOPE)
endfunction()

# A program that builds only if today's `header` declares each of the
# prototypes with the same type, and the libraries export them all.
function(lineprof_promise_functions name header prototypes)
  set(addresses "")
  foreach(prototype IN LISTS prototypes)
    string(REGEX MATCH "([a-z_]+)\\(" ignored "${prototype}")
    string(APPEND addresses "    (any_function *)${CMAKE_MATCH_1},\n")
  endforeach()
  list(JOIN prototypes ";" declarations)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  configure_file(functions.c.in "${source}" @ONLY)
  lineprof_add_promise(${name} "${source}" ${ARGN})
endfunction()

lineprof_read_prototypes(lineprof.h core)
lineprof_promise_functions(functions_shared lineprof.h "${core}"
                           lineprof::lineprof)
lineprof_promise_functions(functions_static lineprof.h "${core}"
                           lineprof::static)

pkg_search_module(SYSTEM_LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54)
if(NOT SYSTEM_LUA_FOUND OR NOT TARGET lineprof_wired)
  return()
endif()

lineprof_add_promise_twice(embedder_stock embedder.c lineprof::lua
                           PkgConfig::SYSTEM_LUA)
lineprof_add_promise_twice(embedder_wired embedder.c lineprof::wired)

# Lua's libraries hold all of the core but its reader.
lineprof_read_prototypes(lua.h lua)
list(APPEND lua ${core})
list(FILTER lua EXCLUDE REGEX "lineprof_profile_load")
lineprof_promise_functions(functions_stock lua.h "${lua}" lineprof::lua
                           PkgConfig::SYSTEM_LUA)
lineprof_promise_functions(functions_wired lua.h "${lua}" lineprof::wired)
