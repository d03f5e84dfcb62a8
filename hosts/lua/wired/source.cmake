# Finds Lua's source, and wires a copy of it in `wired_directory`.
if(NOT LINEPROF_LUA_SOURCE)
  return()
endif()

get_filename_component(lua_root "${LINEPROF_LUA_SOURCE}" ABSOLUTE
                       BASE_DIR "${CMAKE_SOURCE_DIR}")
if(EXISTS "${lua_root}" AND NOT IS_DIRECTORY "${lua_root}")
  set(unpacked "${CMAKE_CURRENT_BINARY_DIR}/unpacked")
  file(REMOVE_RECURSE "${unpacked}")
  file(ARCHIVE_EXTRACT INPUT "${lua_root}" DESTINATION "${unpacked}")
  set(lua_root "${unpacked}")
endif()

# A release keeps its code in src/, and Lua's repository at the top.
file(GLOB lua_loop "${lua_root}/lvm.c" "${lua_root}/*/lvm.c"
     "${lua_root}/*/src/lvm.c")
if(NOT lua_loop)
  message(FATAL_ERROR "LINEPROF_LUA_SOURCE (${LINEPROF_LUA_SOURCE}) holds no "
    "lvm.c. Give a folder or tarball of Lua 5.4.4 to 5.4.8.")
endif()
list(GET lua_loop 0 lua_loop)
get_filename_component(lua_source "${lua_loop}" DIRECTORY)

file(READ "${lua_source}/lua.h" lua_header)
if(NOT lua_header MATCHES "LUA_VERSION_MINOR[ \t]+\"4\"" OR
   NOT lua_header MATCHES "LUA_VERSION_RELEASE[ \t]+\"[4-8]\"")
  message(FATAL_ERROR "LINEPROF_LUA_SOURCE (${LINEPROF_LUA_SOURCE}) is not Lua "
    "5.4.4 to 5.4.8, which are the releases that the wiring knows.")
endif()

set(wired_directory "${CMAKE_CURRENT_BINARY_DIR}/wired")
include(wired/wire.cmake)
lineprof_wire_lua("${lua_source}" "${wired_directory}")

# Debian's luaconf.h takes the system's module path from this header.
file(CONFIGURE OUTPUT "${wired_directory}/lua5.4-deb-multiarch.h"
     CONTENT "#define DEB_HOST_MULTIARCH \"${CMAKE_LIBRARY_ARCHITECTURE}\"\n")

# For C++. A release has this header, but Lua's repository does not.
file(CONFIGURE OUTPUT "${wired_directory}/lua.hpp" CONTENT [[extern "C" {
#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"
}
]])

set(lua_public_headers lauxlib.h lua.h lua.hpp lua5.4-deb-multiarch.h luaconf.h
                       lualib.h)
list(TRANSFORM lua_public_headers PREPEND "${wired_directory}/")
