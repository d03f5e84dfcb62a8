# One version's wired Lua as libraries. They have the sonames and the symbol
# version of Debian's, so they live in a folder of their own.
set(exports "${wired_directory}/exports.map")
configure_file(wired/exports.map.in "${exports}" @ONLY)

function(lineprof_add_wired_library target name vm)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE ${vm} ${host_parts}
                                          lineprof_forwarders)
  target_link_options(
    ${target} PRIVATE "LINKER:-z,nodelete" "LINKER:-Bsymbolic-functions"
                      "LINKER:--version-script=${exports}")
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION 0
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lineprof")
endfunction()

set(library lineprof_wired${suffix})
lineprof_add_wired_library(${library} lua${version} lineprof_wired_vm${suffix})
target_include_directories(
  ${library} SYSTEM INTERFACE "$<BUILD_INTERFACE:${wired_directory}>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(${library} PROPERTIES PUBLIC_HEADER
                                            "${lua_public_headers}")

# Compiled as C++, Lua raises errors as exceptions, which run the destructors of
# an application's frames. Its functions keep their C names, as in Debian's.
if(LINEPROF_CXX_LIBRARIES AND CMAKE_CXX_COMPILER)
  file(CONFIGURE OUTPUT "${wired_directory}/whole.cpp" CONTENT [[extern "C" {
extern const char lua_ident[];
#include "whole.c"
}
]])
  set(vm lineprof_wired_cxx_vm${suffix})
  add_library(${vm} OBJECT "${wired_directory}/whole.cpp")
  lineprof_configure_lua(${vm})
  lineprof_add_wired_library(lineprof_wired_cxx${suffix} lua${version}-c++
                             ${vm})
endif()
