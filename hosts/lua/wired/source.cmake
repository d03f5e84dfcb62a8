# Finds one version's source, and wires a copy of it in `wired_directory`.
get_filename_component(lua_root "${${source_variable}}" ABSOLUTE
                       BASE_DIR "${CMAKE_SOURCE_DIR}")
if(EXISTS "${lua_root}" AND NOT IS_DIRECTORY "${lua_root}")
  set(unpacked "${CMAKE_CURRENT_BINARY_DIR}/unpacked${suffix}")
  file(REMOVE_RECURSE "${unpacked}")
  file(ARCHIVE_EXTRACT INPUT "${lua_root}" DESTINATION "${unpacked}")
  set(lua_root "${unpacked}")
endif()

# A release keeps its code in src/, and Lua's repository at the top.
file(GLOB lua_loop "${lua_root}/lvm.c" "${lua_root}/*/lvm.c"
     "${lua_root}/*/src/lvm.c")
if(NOT lua_loop)
  message(FATAL_ERROR "${source_variable} (${${source_variable}}) holds no "
    "lvm.c. Give a folder or tarball of Lua ${releases}.")
endif()
list(GET lua_loop 0 lua_loop)
get_filename_component(lua_source "${lua_loop}" DIRECTORY)

lineprof_read_release("${lua_source}/lua.h" release)
list(GET lua_${version}_RELEASES 0 oldest)
list(GET lua_${version}_RELEASES 1 newest)
if(release VERSION_LESS oldest OR release VERSION_GREATER newest)
  message(FATAL_ERROR "${source_variable} (${${source_variable}}) is not Lua "
    "${releases}, which is what the wiring knows.")
endif()

set(wired_directory "${CMAKE_CURRENT_BINARY_DIR}/wired${suffix}")
lineprof_wire_lua("${lua_source}" "${wired_directory}")

# Debian's luaconf.h takes the system's module path from this header.
file(CONFIGURE OUTPUT "${wired_directory}/lua${version}-deb-multiarch.h"
     CONTENT "#define DEB_HOST_MULTIARCH \"${CMAKE_LIBRARY_ARCHITECTURE}\"\n")

# For C++. A release has this header, but Lua's repository does not.
file(CONFIGURE OUTPUT "${wired_directory}/lua.hpp" CONTENT [[extern "C" {
#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"
}
]])

set(lua_public_headers lauxlib.h lua.h lua.hpp luaconf.h lualib.h
                       lua${version}-deb-multiarch.h)
list(TRANSFORM lua_public_headers PREPEND "${wired_directory}/")
