# liblineprof is the runtime and the reader together, in three forms.
set(objects $<TARGET_OBJECTS:lineprof_runtime> $<TARGET_OBJECTS:lineprof_reader>)

# For the command and the tests, which use its internal functions too.
add_library(lineprof_static STATIC ${objects})
set_target_properties(lineprof_static PROPERTIES OUTPUT_NAME lineprof_internal)

add_library(lineprof_shared SHARED ${objects})
set_target_properties(
  lineprof_shared PROPERTIES OUTPUT_NAME lineprof VERSION ${PROJECT_VERSION}
                             SOVERSION ${PROJECT_VERSION_MAJOR})
# Handlers for exit, fork and signals point into it, so it must stay loaded.
target_link_options(lineprof_shared PRIVATE "LINKER:-z,nodelete")

# The public archive holds one object, in which the internal names are local and
# so cannot clash with a host's. Code for link-time optimisation is dropped,
# because only the compiler release that wrote it can read it.
set(sealed "${CMAKE_CURRENT_BINARY_DIR}/lineprof.o")
add_custom_command(
  OUTPUT "${sealed}"
  COMMAND "${CMAKE_LINKER}" -r -o "${sealed}" ${objects}
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --wildcard
          --remove-section=.gnu.lto_* --remove-section=.gnu.debuglto_*
          "${sealed}"
  DEPENDS lineprof_runtime lineprof_reader ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(lineprof_archive STATIC "${sealed}")
set_target_properties(lineprof_archive PROPERTIES OUTPUT_NAME lineprof
                                                  LINKER_LANGUAGE C)

foreach(library lineprof_static lineprof_shared lineprof_archive)
  target_include_directories(
    ${library} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(
    ${library} PRIVATE $<BUILD_INTERFACE:PkgConfig::LINEPROF_JANSSON>
                       $<INSTALL_INTERFACE:jansson> Threads::Threads
                       ${CMAKE_DL_LIBS} m)
endforeach()
