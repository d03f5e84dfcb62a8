# The host is compiled once for each version of Lua, against that one's headers.
include(versions.cmake)
include(wired/wire.cmake)

# A project that embeds Lua has one version, and should not wait for five.
set(default_versions 5.4)
if(top_level)
  set(default_versions ${known_versions})
endif()
set(LINEPROF_LUA_VERSIONS "${default_versions}"
    CACHE STRING "The versions of Lua to build for")
option(LINEPROF_TRAIN "Optimise the wired Lua from a training run (gcc)" ON)
option(LINEPROF_READLINE "Give lineprof-lua's prompt line editing" ON)
option(LINEPROF_CXX_LIBRARIES "Also build each wired library as C++"
       ${top_level})
if(LINEPROF_CXX_LIBRARIES)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  else()
    message(STATUS "There is no C++ compiler, so `lineprof exec` will not "
      "serve applications that link a C++ build of Lua.")
  endif()
endif()
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB host_sources CONFIGURE_DEPENDS api/*.c base/*.c code/*.c engines/*.c
     engines/hook/*.c engines/sample/*.c engines/stock/*.c heap/*.c
     recording/*.c vm/*.c)
file(GLOB dispatch_sources CONFIGURE_DEPENDS engines/dispatch/*.c wired/*.c)
list(FILTER dispatch_sources EXCLUDE REGEX "/unwired[.]c$")
lineprof_inline_across(heap/heap.c heap/live.c heap/tracked.c
                       engines/hook/hook.c engines/hook/tracer.c)

function(lineprof_configure_host target)
  lineprof_configure(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE "${lua_headers}")
endfunction()

# Sets `lua_headers` to the folder of the system's headers, if it has them.
function(lineprof_find_headers)
  string(REPLACE "." "" digits ${version})
  # A parent project's FindLua sets LUA_INCLUDE_DIR.
  find_path(${headers_variable} lua.h HINTS ${LUA_INCLUDE_DIR}
            PATH_SUFFIXES lua${version} lua${digits} lua-${version}
            DOC "Lua ${version}'s headers")
  set(folder "${${headers_variable}}")
  if(folder)
    lineprof_read_release("${folder}/lua.h" release)
    if(release MATCHES "^${version}[.]")
      set(lua_headers "${folder}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(lineprof_add_lua version)
  lineprof_select_lua(${version})
  set(${source_variable} ""
      CACHE STRING "A folder or tarball of Lua ${releases}, to wire")
  if(${source_variable})
    include(wired/source.cmake)
    set(lua_headers "${wired_directory}")
  else()
    lineprof_find_headers()
    if(NOT lua_headers)
      message(STATUS "Nothing is built for Lua ${version}: set "
        "${source_variable} to its source, or ${headers_variable} to its "
        "headers.")
      return()
    endif()
    message(STATUS "${source_variable} is not set, so lineprof-lua${suffix} "
      "and its dispatch engine are not built. scripts/build fetches Lua's "
      "source.")
  endif()

  include(stock.cmake)
  if(wired_directory)
    include(wired/targets.cmake)
  endif()
  set_property(GLOBAL APPEND PROPERTY lineprof_lua_versions ${version})
  set_property(GLOBAL PROPERTY lineprof_lua_headers_${version} "${lua_headers}")
  set_property(GLOBAL PROPERTY lineprof_lua_source_${version} "${lua_source}")
endfunction()

foreach(version IN LISTS LINEPROF_LUA_VERSIONS)
  if(NOT version IN_LIST known_versions)
    message(FATAL_ERROR "LINEPROF_LUA_VERSIONS has '${version}'. Give a list "
      "of some of these: ${known_versions}")
  endif()
endforeach()
foreach(version IN LISTS known_versions)
  # What `lineprof run` needs for this version, and no more.
  add_custom_target(lineprof_run${version})
  add_dependencies(lineprof_run${version} lineprof_command)
  if(version IN_LIST LINEPROF_LUA_VERSIONS)
    lineprof_add_lua(${version})
  endif()
endforeach()

get_property(lua_versions GLOBAL PROPERTY lineprof_lua_versions)
if(NOT lua_versions)
  message(WARNING "No Lua's headers were found, so only the core and the "
    "command are built. Install liblua5.4-dev, or set "
    "LINEPROF_LUA_INCLUDE_DIR.")
endif()
# The versions that are built, for the packages and the tests.
set(lua_versions "${lua_versions}" PARENT_SCOPE)
