# One version's wired Lua, and its interpreter.
# One translation unit, so that the compiler can inline across Lua's files. The
# loop comes last because its macros are not meant for the others.
file(GLOB lua_files RELATIVE "${lua_source}" "${lua_source}/l*.c")
list(REMOVE_ITEM lua_files lauxlib.c ltests.c lua.c luac.c lvm.c)
# Lua 5.1 has a macro `getline`, so a file that includes <stdio.h> comes first.
set(lua_files lauxlib.c ${lua_files} lvm.c)
list(TRANSFORM lua_files REPLACE "(.+)" "#include \"\\1\"\n")
# The headers are read once, so they must show at once what any file needs.
set(lua_switches LUA_CORE LUA_LIB loslib_c ltable_c lvm_c)
list(TRANSFORM lua_switches REPLACE "(.+)" "#define \\1\n")
string(JOIN "" whole_text ${lua_switches} ${lua_files})
set(whole_lua "${wired_directory}/whole.c")
file(CONFIGURE OUTPUT "${whole_lua}" CONTENT "${whole_text}")

function(lineprof_configure_lua target)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}"
                                               "${PROJECT_SOURCE_DIR}/include")
  target_compile_definitions(${target} PRIVATE ${platform}
                                               ${lua_${version}_COMPATIBILITY})
  # Optimised in every kind of build: its speed is what gets profiled. Merged
  # jumps in the loop would be mispredicted.
  target_compile_options(${target} PRIVATE -O2 -fno-semantic-interposition
                         $<$<C_COMPILER_ID:GNU>:-fno-crossjumping>)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
set(platform LUA_USE_LINUX)

find_library(LINEPROF_READLINE_LIBRARY readline)
find_path(LINEPROF_READLINE_INCLUDE_DIR readline/readline.h)
include(CheckFunctionExists)
check_function_exists(on_exit LINEPROF_HAS_ON_EXIT)
function(lineprof_configure_interpreter target)
  # Before 5.4, LUA_USE_LINUX would demand readline.
  set(platform LUA_USE_POSIX)
  if(LINEPROF_READLINE AND LINEPROF_READLINE_LIBRARY
     AND LINEPROF_READLINE_INCLUDE_DIR)
    list(APPEND platform LUA_USE_READLINE)
    target_link_libraries(${target} PRIVATE "${LINEPROF_READLINE_LIBRARY}")
  endif()
  lineprof_configure_lua(${target})
  if(NOT LINEPROF_HAS_ON_EXIT)
    target_sources(${target} PRIVATE wired/musl/on_exit.c)
    target_link_options(${target} PRIVATE "LINKER:--wrap=main,--wrap=exit")
  endif()
endfunction()

add_library(lineprof_wired_vm${suffix} OBJECT "${whole_lua}")
lineprof_configure_lua(lineprof_wired_vm${suffix})

add_library(lineprof_dispatch${suffix} OBJECT ${dispatch_sources})
lineprof_configure_host(lineprof_dispatch${suffix})

if(LINEPROF_SANITIZE MATCHES thread)
  foreach(target lineprof_wired_vm${suffix} lineprof_dispatch${suffix})
    target_compile_definitions(${target} PRIVATE LINEPROF_THREAD_SANITIZER)
  endforeach()
endif()

set(host_parts lineprof_dispatch${suffix} lineprof_host${suffix}
               lineprof_stand_ins ${system_libraries})
set(profiler_parts ${host_parts} lineprof_runtime)

if(LINEPROF_TRAIN AND CMAKE_C_COMPILER_ID STREQUAL GNU
   AND NOT LINEPROF_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(wired/training.cmake)
endif()

set(interpreter lineprof-lua${suffix})
add_executable(${interpreter} "${wired_directory}/lua.c")
lineprof_configure_interpreter(${interpreter})
target_link_libraries(${interpreter} PRIVATE lineprof_wired_vm${suffix}
                                             ${profiler_parts})
set_target_properties(${interpreter} PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(lineprof_run${version} ${interpreter})
if(NOT suffix)
  add_custom_command(
    TARGET ${interpreter} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${interpreter}
            "$<TARGET_FILE:${interpreter}>${version}"
    VERBATIM)
endif()

include(wired/libraries.cmake)
