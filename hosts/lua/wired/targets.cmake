# The wired Lua, as the interpreter lineprof-lua and as a library.
# One translation unit, so that the compiler can inline across Lua's files. The
# loop comes last because its macros are not meant for the others.
set(lua_files
    lapi lauxlib lbaselib lcode lcorolib lctype ldblib ldebug ldo ldump lfunc
    lgc linit liolib llex lmathlib lmem loadlib lobject lopcodes loslib lparser
    lstate lstring lstrlib ltable ltablib ltm lundump lutf8lib lzio lvm)
list(TRANSFORM lua_files REPLACE "(.+)" "#include \"\\1.c\"\n")
string(JOIN "" lua_includes ${lua_files})
set(whole_lua "${wired_directory}/whole.c")
file(CONFIGURE OUTPUT "${whole_lua}" CONTENT
     "#define LUA_CORE\n#define LUA_LIB\n#define ltable_c\n#define lvm_c\n${lua_includes}")

function(lineprof_configure_lua target)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}"
                                               "${PROJECT_SOURCE_DIR}/include")
  target_compile_definitions(${target} PRIVATE LUA_USE_LINUX LUA_COMPAT_5_3)
  # Optimised in every kind of build: its speed is what gets profiled. Merged
  # jumps in the loop would be mispredicted.
  target_compile_options(${target} PRIVATE -O2 -fno-semantic-interposition
                         $<$<C_COMPILER_ID:GNU>:-fno-crossjumping>)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_library(lineprof_wired_vm OBJECT "${whole_lua}")
lineprof_configure_lua(lineprof_wired_vm)

add_library(
  lineprof_dispatch OBJECT
  engines/dispatch/allocations.c engines/dispatch/calls.c
  engines/dispatch/dispatch.c engines/dispatch/path.c engines/dispatch/poll.c
  wired/startup.c)
lineprof_configure_host(lineprof_dispatch)

if(LINEPROF_SANITIZE MATCHES thread)
  foreach(target lineprof_wired_vm lineprof_dispatch)
    target_compile_definitions(${target} PRIVATE LINEPROF_THREAD_SANITIZER)
  endforeach()
endif()

set(profiler_parts lineprof_dispatch lineprof_host lineprof_runtime
                   lineprof_stand_ins ${system_libraries})
set(wired_parts lineprof_wired_vm ${profiler_parts})

option(LINEPROF_TRAIN "Optimise the wired Lua from a training run (gcc)" ON)
if(LINEPROF_TRAIN AND CMAKE_C_COMPILER_ID STREQUAL GNU
   AND NOT LINEPROF_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(wired/training.cmake)
endif()

add_executable(lineprof-lua "${wired_directory}/lua.c")
lineprof_configure_lua(lineprof-lua)
target_link_libraries(lineprof-lua PRIVATE ${wired_parts})
set_target_properties(lineprof-lua PROPERTIES ENABLE_EXPORTS ON)
find_library(LINEPROF_READLINE_LIBRARY readline)
find_path(LINEPROF_READLINE_INCLUDE_DIR readline/readline.h)
option(LINEPROF_READLINE "Give lineprof-lua's prompt line editing" ON)
if(LINEPROF_READLINE AND LINEPROF_READLINE_LIBRARY
   AND LINEPROF_READLINE_INCLUDE_DIR)
  target_compile_definitions(lineprof-lua PRIVATE LUA_USE_READLINE)
  target_link_libraries(lineprof-lua PRIVATE "${LINEPROF_READLINE_LIBRARY}")
endif()

# It has the soname of Debian's Lua, so it lives in a folder of its own.
add_library(lineprof_wired SHARED)
target_link_libraries(lineprof_wired PRIVATE ${wired_parts})
target_link_options(
  lineprof_wired PRIVATE "LINKER:-z,nodelete" "LINKER:-Bsymbolic-functions"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/wired/exports.map")
target_include_directories(
  lineprof_wired SYSTEM INTERFACE "$<BUILD_INTERFACE:${wired_directory}>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(
  lineprof_wired PROPERTIES OUTPUT_NAME lua5.4 SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lineprof")
set_target_properties(lineprof_wired PROPERTIES PUBLIC_HEADER
                                                "${lua_public_headers}")
