set(LINEPROF_LUA_SOURCE ""
    CACHE STRING "A folder or tarball of Lua 5.4.4 to 5.4.8, to wire")

include(wired/source.cmake)
if(wired_directory)
  set(lua_headers "${wired_directory}")
else()
  # A parent project's FindLua sets LUA_INCLUDE_DIR.
  find_path(LINEPROF_LUA_INCLUDE_DIR lua.h HINTS ${LUA_INCLUDE_DIR}
            PATH_SUFFIXES lua5.4 lua54 lua-5.4 DOC "Lua 5.4's headers")
  if(NOT LINEPROF_LUA_INCLUDE_DIR)
    message(WARNING "Lua 5.4's headers were not found, so only the core and the "
      "command are built. Install liblua5.4-dev, or set "
      "LINEPROF_LUA_INCLUDE_DIR.")
    return()
  endif()
  message(STATUS "LINEPROF_LUA_SOURCE is not set, so lineprof-lua and the "
    "dispatch engine are not built. scripts/build fetches Lua's source.")
  set(lua_headers "${LINEPROF_LUA_INCLUDE_DIR}")
endif()
set(lua_headers "${lua_headers}" PARENT_SCOPE)

function(lineprof_configure_host target)
  lineprof_configure(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE "${lua_headers}")
endfunction()

file(GLOB host_sources CONFIGURE_DEPENDS api/*.c base/*.c code/*.c engines/*.c
     engines/hook/*.c engines/sample/*.c engines/stock/*.c heap/*.c
     recording/*.c vm/*.c vm/5.4/*.c)
add_library(lineprof_host OBJECT ${host_sources})
lineprof_configure_host(lineprof_host)
lineprof_inline_across(heap/heap.c engines/hook/hook.c engines/hook/tracer.c)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
set(stock_parts lineprof_host lineprof_runtime lineprof_stand_ins
                ${system_libraries})

# The module. Handlers for exit, fork and signals point into it, so it must
# stay loaded after Lua has closed it.
add_library(lineprof_module MODULE engines/dispatch/unwired.c)
lineprof_configure_host(lineprof_module)
target_link_libraries(lineprof_module PRIVATE ${stock_parts})
target_link_options(
  lineprof_module PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
set_target_properties(
  lineprof_module PROPERTIES OUTPUT_NAME lineprof PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lua/5.4")

# The same for embedders. It takes Lua from the program that links it, and is
# shared so that it can stay loaded when that program is a plug-in.
add_library(lineprof_lua SHARED engines/dispatch/unwired.c)
lineprof_configure_host(lineprof_lua)
target_link_libraries(lineprof_lua PRIVATE ${stock_parts})
target_link_options(lineprof_lua PRIVATE "LINKER:-z,nodelete"
                                         "LINKER:-Bsymbolic-functions")
# Undoes enough of vm/api.h that only Lua 5.4 links, and a static one whole.
target_link_options(lineprof_lua PRIVATE "LINKER:--undefined=lua_newuserdatauv"
                                         "LINKER:--undefined=luaL_openlibs")
target_include_directories(
  lineprof_lua INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(
  lineprof_lua PROPERTIES VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR})

if(wired_directory)
  include(wired/targets.cmake)
endif()
