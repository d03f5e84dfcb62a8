# What runs inside a profiled process, and so needs only libc and uthash.
add_library(
  lineprof_runtime OBJECT
  base/arena.c base/error.c base/sink.c base/text.c
  base/version.c
  profile/layout.c profile/patterns.c profile/profile.c profile/save.c
  profile/spans.c profile/subtract.c profile/subtract_spans.c
  profile/totals.c
  report/advice.c report/annotate.c report/header.c report/hottest.c
  report/excess.c report/json.c report/meanings.c report/memory.c
  report/listing.c report/names.c report/numbers.c report/render.c
  report/report.c report/stutter.c report/summary.c report/table.c
  report/view.c)
lineprof_configure(lineprof_runtime)
target_include_directories(lineprof_runtime PRIVATE .)
foreach(folder options os record session timing)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/os/stand_ins[.]c$")
  target_sources(lineprof_runtime PRIVATE ${sources})
endforeach()
lineprof_inline_across(record/events.c record/intervals.c record/stacks.c)

# Hides the profiler's signal handlers from a program that did not ask for it.
# A library's own calls must still take the dynamic loader's way, to pass
# whatever else stands in for these functions and to learn whether ours does.
# ThreadSanitizer calls sigaction before it can run instrumented code, and then
# answers the program from a table of its own, so that build has no stand-ins.
if(LINEPROF_SANITIZE MATCHES thread)
  add_library(lineprof_stand_ins INTERFACE)
else()
  add_library(lineprof_stand_ins OBJECT os/stand_ins.c)
  lineprof_configure(lineprof_stand_ins)
  target_include_directories(lineprof_stand_ins PRIVATE .)
  foreach(name sigaction signal __sysv_signal)
    target_link_options(lineprof_stand_ins INTERFACE
                        "LINKER:--export-dynamic-symbol=${name}")
  endforeach()
endif()

# What reads a saved profile.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LINEPROF_JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
add_library(lineprof_reader OBJECT profile/decode.c profile/load.c
                                   profile/span_checks.c profile/validate.c)
lineprof_configure(lineprof_reader)
target_include_directories(lineprof_reader PRIVATE .)
target_link_libraries(lineprof_reader PRIVATE PkgConfig::LINEPROF_JANSSON)

include(libraries.cmake)
include(shared/targets.cmake)

# The views that only the command has, and so may use other libraries.
add_library(lineprof_views OBJECT)
lineprof_configure(lineprof_views)
target_include_directories(lineprof_views PUBLIC .)
foreach(folder report/terminal report/html report/export compare)
  include(${folder}/sources.cmake)
endforeach()
