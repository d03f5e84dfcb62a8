# How the project's own C is compiled. Lua's source keeps its own settings.
option(LINEPROF_WERROR "Treat compiler warnings as errors" OFF)
set(LINEPROF_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
  endif()
endif()

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The build tree has the layout of an installation.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(LINEPROF_SANITIZE)
  add_compile_options(-fsanitize=${LINEPROF_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LINEPROF_SANITIZE})
endif()

find_package(Threads REQUIRED)

function(lineprof_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF
                                             C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                      -Wstrict-prototypes -Wmissing-prototypes -Wvla
                      $<$<BOOL:${LINEPROF_WERROR}>:-Werror>)
  # Only the files given to lineprof_inline_across may have it: with more, gcc
  # inlines without end into the hook, and the archive could hold no code.
  target_compile_options(${target} PRIVATE -fno-lto)
endfunction()

# Lets the linker inline the core's event functions into a host's hook, which
# runs at every line. The objects still hold ordinary code for other linkers.
function(lineprof_inline_across)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT LINEPROF_SANITIZE)
    set_source_files_properties(
      ${ARGN} PROPERTIES COMPILE_OPTIONS
      "-flto=auto;-ffat-lto-objects;-fno-semantic-interposition")
  endif()
endfunction()
