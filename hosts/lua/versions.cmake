# What the build knows of each version of Lua. Each also has a folder in vm/.
#
#   RELEASES       those that its wiring knows, first and last
#   COMPATIBILITY  as Debian's package defines it, or else Lua's own Makefile
#   REQUIRES       one function that tells it from older versions, or 5.1 from
#                  newer ones, and the one that opens its libraries
function(lineprof_describe_lua version)
  cmake_parse_arguments(PARSE_ARGV 1 row "" COMPATIBILITY "RELEASES;REQUIRES")
  foreach(column RELEASES COMPATIBILITY REQUIRES)
    set(lua_${version}_${column} "${row_${column}}" PARENT_SCOPE)
  endforeach()
  set(known_versions ${known_versions} ${version} PARENT_SCOPE)
endfunction()

set(known_versions "")
lineprof_describe_lua(5.1 RELEASES 5.1.5 5.1.5
                      REQUIRES lua_setfenv luaL_openlibs)
lineprof_describe_lua(5.2 RELEASES 5.2.4 5.2.4 COMPATIBILITY LUA_COMPAT_ALL
                      REQUIRES lua_getctx luaL_openlibs)
lineprof_describe_lua(5.3 RELEASES 5.3.6 5.3.6 COMPATIBILITY LUA_COMPAT_5_2
                      REQUIRES lua_rotate luaL_openlibs)
lineprof_describe_lua(5.4 RELEASES 5.4.4 5.4.9 COMPATIBILITY LUA_COMPAT_5_3
                      REQUIRES lua_newuserdatauv luaL_openlibs)
lineprof_describe_lua(5.5 RELEASES 5.5.0 5.5.1
                      REQUIRES lua_pushexternalstring luaL_openselectedlibs)

# Sets the variables by which the other files know `version`. The names that
# were released for 5.4 have no version in them, so its `suffix` is empty.
macro(lineprof_select_lua version)
  set(family classic)
  if(${version} VERSION_GREATER 5.3)
    set(family modern)
  endif()
  set(suffix ${version})
  if(suffix STREQUAL 5.4)
    set(suffix "")
  endif()
  string(REPLACE "." "" digits "${suffix}")
  set(source_variable LINEPROF_LUA${digits}_SOURCE)
  set(headers_variable LINEPROF_LUA${digits}_INCLUDE_DIR)
  set(releases ${lua_${version}_RELEASES})
  list(REMOVE_DUPLICATES releases)
  list(JOIN releases " to " releases)
endmacro()

# Gives the release that a lua.h belongs to, such as 5.3.6.
function(lineprof_read_release header result)
  file(READ "${header}" text)
  set(numbers "")
  foreach(part MAJOR MINOR RELEASE)
    if(text MATCHES "define LUA_VERSION_${part}(_N)?[ \t]+\"?([0-9]+)")
      list(APPEND numbers ${CMAKE_MATCH_2})
    endif()
  endforeach()
  if(text MATCHES "define LUA_RELEASE[ \t]+\"Lua ([0-9.]+)\"")
    set(numbers ${CMAKE_MATCH_1})
  endif()
  list(JOIN numbers . release)
  set(${result} "${release}" PARENT_SCOPE)
endfunction()
