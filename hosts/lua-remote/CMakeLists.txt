# The remote engine: a library for the command, and a plug-in for each version.
set(seam "${PROJECT_SOURCE_DIR}/hosts/lua")

function(lineprof_configure_remote target)
  lineprof_configure(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}"
                                               "${seam}")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c system/*.c)
add_library(lineprof_remote STATIC ${sources} "${seam}/base/map.c")
lineprof_configure_remote(lineprof_remote)
target_link_libraries(lineprof_remote PRIVATE lineprof_static ${CMAKE_DL_LIBS})

# Lua itself, unwired and without its libraries. It only ever compiles.
function(lineprof_add_compiler target source)
  file(GLOB files "${source}/l*.c")
  list(FILTER files EXCLUDE REGEX
       "/(lua|luac|ltests|linit|l(base|bit|coro|db|io|math|oad|os|str|tab|utf8)lib)[.]c$")
  add_library(${target} OBJECT ${files})
  target_include_directories(${target} SYSTEM PUBLIC "${headers}")
  target_compile_options(${target} PRIVATE -Og -g0)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

set(readers base/map code/aliases code/chunks code/names code/origin
            vm/disassembly vm/foreign vm/function vm/live vm/reader vm/registers
            vm/stack vm/values)
list(TRANSFORM readers REPLACE "(.+)" "${seam}/\\1.c")

add_custom_target(lineprof_attach)
add_dependencies(lineprof_attach lineprof_command)
foreach(version IN LISTS lua_versions)
  lineprof_select_lua(${version})
  get_property(headers GLOBAL PROPERTY lineprof_lua_headers_${version})
  get_property(source GLOBAL PROPERTY lineprof_lua_source_${version})
  if(NOT source)
    continue()
  endif()
  lineprof_add_compiler(lineprof_compiler${version} "${source}")

  file(GLOB own_readers CONFIGURE_DEPENDS "${seam}/vm/${family}/code.c"
       "${seam}/vm/${version}/*.c")
  set(objects lineprof_remote_readers${version})
  add_library(${objects} OBJECT version/version.c ${readers} ${own_readers})
  lineprof_configure_remote(${objects})
  target_include_directories(${objects} SYSTEM PUBLIC "${headers}")

  # It takes the core from the command that loads it.
  set(plugin lineprof_remote${version})
  add_library(${plugin} MODULE)
  target_link_libraries(${plugin} PRIVATE ${objects} lineprof_compiler${version} m)
  target_link_options(
    ${plugin} PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/version/exports.map")
  set_target_properties(
    ${plugin} PROPERTIES OUTPUT_NAME lua${version} PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lineprof/remote")
  add_dependencies(lineprof_attach ${plugin})
  if(LINEPROF_INSTALL)
    install(TARGETS ${plugin} DESTINATION lib/lineprof/remote)
  endif()
endforeach()
