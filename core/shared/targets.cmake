# One copy of the runtime for several libraries in a process, so that they have
# one timer thread, one set of signal handlers and one series of file names.
# Such a library links lineprof_forwarders in place of lineprof_runtime.

# The functions are whatever the headers declare, so no list has to be kept up.
set(headers fast.h host.h report.h session.h simple.h spans.h)
list(TRANSFORM headers PREPEND "${PROJECT_SOURCE_DIR}/include/lineprof/")
list(APPEND headers "${CMAKE_CURRENT_SOURCE_DIR}/os/disguise.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(names "")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nLINEPROF_API [^(;]*[(]|lp_disguise_[a-z_]*[(]" found
         "${text}")
  list(APPEND names ${found})
endforeach()
list(TRANSFORM names REPLACE "^(.*[^a-z0-9_])?([a-z0-9_]+)[(]$" "each(\\2)")
list(REMOVE_ITEM names "each(lineprof_profile_load)")
list(JOIN names " " names)
set(list_header "${CMAKE_CURRENT_BINARY_DIR}/shared_functions.h")
file(CONFIGURE OUTPUT "${list_header}"
     CONTENT "#define LP_SHARED_FUNCTIONS(each) ${names}\n")

add_library(lineprof_core SHARED EXCLUDE_FROM_ALL shared/provide.c)
target_link_libraries(lineprof_core PRIVATE lineprof_runtime Threads::Threads
                                            ${CMAKE_DL_LIBS} m)
target_link_options(
  lineprof_core PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/shared/exports.map")
set_target_properties(
  lineprof_core PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lineprof")

# Its code runs while the loader relocates, before any sanitizer is ready.
add_library(lineprof_forwarders OBJECT EXCLUDE_FROM_ALL shared/forward.c)
target_compile_options(lineprof_forwarders PRIVATE -fno-sanitize=all)
target_link_libraries(lineprof_forwarders INTERFACE lineprof_core)

foreach(target lineprof_core lineprof_forwarders)
  lineprof_configure(${target})
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE -include "${list_header}")
endforeach()
