# The programs that exec_spec.lua and embedding_spec.lua run.
pkg_search_module(SYSTEM_LUA IMPORTED_TARGET lua5.4 lua-5.4 lua54)
if(NOT SYSTEM_LUA_FOUND OR NOT TARGET lineprof_wired)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

function(lineprof_add_application name source)
  add_executable(application_${name} "${source}")
  lineprof_configure(application_${name})
  target_link_libraries(application_${name} PRIVATE ${ARGN})
  set_target_properties(application_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

set(example "${PROJECT_SOURCE_DIR}/examples/embed.c")
lineprof_add_application(embed_stock "${example}" lineprof_lua
                         PkgConfig::SYSTEM_LUA)
lineprof_add_application(embed_wired "${example}" lineprof_wired)

add_library(application_actions OBJECT actions.c)
lineprof_configure(application_actions)
target_link_libraries(application_actions PUBLIC PkgConfig::SYSTEM_LUA)
add_library(application_plugin MODULE)
target_link_libraries(application_plugin PRIVATE application_actions)
lineprof_add_application(loader loader.c ${CMAKE_DL_LIBS})
lineprof_add_application(direct direct.c application_actions)
lineprof_add_application(attached direct.c lineprof_lua PkgConfig::SYSTEM_LUA)
target_sources(application_attached PRIVATE actions.c)
target_compile_definitions(application_attached PRIVATE ATTACHES)

# These name the folder of the system's Lua, in the two ways that ELF has.
list(GET SYSTEM_LUA_LINK_LIBRARIES 0 system_lua)
get_filename_component(folder "${system_lua}" DIRECTORY)
lineprof_add_application(runpath direct.c application_actions
                         "-Wl,--enable-new-dtags,-rpath,${folder}")
lineprof_add_application(rpath direct.c application_actions
                         "-Wl,--disable-new-dtags,-rpath,${folder}")

add_library(application_other_lua SHARED other_lua.c)
lineprof_configure(application_other_lua)
target_link_libraries(application_other_lua PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(application_other_lua PROPERTIES OUTPUT_NAME ownlua54
                                                       SOVERSION 0)
lineprof_add_application(renamed direct.c application_other_lua)

# A plug-in for each wired library. It keeps only the soname, which is Debian's.
function(lineprof_add_runner name source library)
  add_library(runner${name} MODULE ${source})
  target_link_libraries(runner${name} PRIVATE ${library})
  target_include_directories(runner${name} SYSTEM PRIVATE "${headers}")
  set_target_properties(runner${name} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

lineprof_add_application(runners runners.c ${CMAKE_DL_LIBS})
foreach(version IN LISTS lua_versions)
  lineprof_select_lua(${version})
  get_property(headers GLOBAL PROPERTY lineprof_lua_headers_${version})
  if(TARGET lineprof_wired${suffix})
    lineprof_add_runner(${version} runner.c lineprof_wired${suffix})
    lineprof_configure(runner${version})
  endif()
  if(TARGET lineprof_wired_cxx${suffix})
    enable_language(CXX)
    lineprof_add_runner(${version}-c++ runner.cpp lineprof_wired_cxx${suffix})
  endif()
endforeach()
