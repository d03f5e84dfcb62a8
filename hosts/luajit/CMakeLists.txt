# The host for LuaJIT. LuaJIT has the API and the ABI of Lua 5.1, so it is built
# with that version, from its headers, and needs nothing of LuaJIT's.
if(NOT 5.1 IN_LIST lua_versions)
  return()
endif()
get_property(lua_headers GLOBAL PROPERTY lineprof_lua_headers_5.1)
set(lua_host "${PROJECT_SOURCE_DIR}/hosts/lua")

# The API, the recording and the naming of code are the Lua host's. A header
# here takes the place of that host's of the same name.
file(STRINGS shared.txt shared_sources)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shared.txt)
list(TRANSFORM shared_sources PREPEND "${lua_host}/")
file(GLOB sources CONFIGURE_DEPENDS code/*.c engines/*.c engines/*/*.c heap/*.c
     recording/*.c vm/*.c)
lineprof_inline_across(engines/hook/hook.c engines/hook/tracer.c)

function(lineprof_configure_luajit target)
  lineprof_configure(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}"
                                               "${lua_host}")
  target_include_directories(${target} SYSTEM PRIVATE "${lua_headers}")
endfunction()

add_library(lineprof_hostjit OBJECT ${sources} ${shared_sources})
lineprof_configure_luajit(lineprof_hostjit)
set(parts lineprof_hostjit lineprof_runtime lineprof_stand_ins Threads::Threads
          ${CMAKE_DL_LIBS} m)

# The module, which that of Lua 5.1 loads when it finds itself in LuaJIT.
add_library(lineprof_modulejit MODULE exec/opening.c)
lineprof_configure_luajit(lineprof_modulejit)
target_link_libraries(lineprof_modulejit PRIVATE ${parts})
target_link_options(
  lineprof_modulejit PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(
  lineprof_modulejit PROPERTIES OUTPUT_NAME jit PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lua/5.1/lineprof")
add_dependencies(lineprof_module5.1 lineprof_modulejit)

# The same for embedders.
add_library(lineprof_luajit SHARED $<TARGET_OBJECTS:lineprof_hostjit>)
lineprof_configure_luajit(lineprof_luajit)
target_link_libraries(lineprof_luajit PRIVATE ${parts})
target_link_options(lineprof_luajit PRIVATE "LINKER:-z,nodelete"
                                            "LINKER:-Bsymbolic-functions")
target_include_directories(
  lineprof_luajit INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(
  lineprof_luajit PROPERTIES VERSION ${PROJECT_VERSION}
                             SOVERSION ${PROJECT_VERSION_MAJOR})

# It goes into programs of any kind, so it can have no sanitizer.
add_library(lineprof_preload MODULE exec/preload.c)
lineprof_configure_luajit(lineprof_preload)
target_compile_options(lineprof_preload PRIVATE -fno-sanitize=all)
target_link_options(lineprof_preload PRIVATE -fno-sanitize=all)
target_link_libraries(lineprof_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
  lineprof_preload PROPERTIES OUTPUT_NAME lineprof_preload
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lineprof")

add_custom_target(lineprof_runjit)
add_dependencies(lineprof_runjit lineprof_command lineprof_module5.1)
