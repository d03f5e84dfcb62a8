# What works beside an unchanged Lua of one version: the module and the C API.
file(GLOB version_sources CONFIGURE_DEPENDS vm/${family}/*.c vm/${version}/*.c)
add_library(lineprof_host${suffix} OBJECT ${host_sources} ${version_sources})
lineprof_configure_host(lineprof_host${suffix})
set(stock_parts lineprof_host${suffix} lineprof_runtime lineprof_stand_ins
                ${system_libraries})

# The module. Handlers for exit, fork and signals point into it, so it must
# stay loaded after Lua has closed it.
set(module lineprof_module${suffix})
add_library(${module} MODULE engines/dispatch/unwired.c)
lineprof_configure_host(${module})
target_link_libraries(${module} PRIVATE ${stock_parts})
target_link_options(
  ${module} PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
set_target_properties(
  ${module} PROPERTIES OUTPUT_NAME lineprof PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lua/${version}")
add_dependencies(lineprof_run${version} ${module})

# The same for embedders. It takes Lua from the program that links it, and is
# shared so that it can stay loaded when that program is a plug-in.
set(library lineprof_lua${suffix})
add_library(${library} SHARED engines/dispatch/unwired.c)
lineprof_configure_host(${library})
target_link_libraries(${library} PRIVATE ${stock_parts})
target_link_options(${library} PRIVATE "LINKER:-z,nodelete"
                                       "LINKER:-Bsymbolic-functions")
# Undoes enough of vm/api.h that only this Lua links, and a static one whole.
foreach(symbol IN LISTS lua_${version}_REQUIRES)
  target_link_options(${library} PRIVATE "LINKER:--undefined=${symbol}")
endforeach()
target_include_directories(
  ${library} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
