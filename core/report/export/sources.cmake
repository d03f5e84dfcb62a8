# A library of its own, so that the tests can link it too.
pkg_check_modules(LINEPROF_ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
set(export_sources callgrind dprof folded formats graph labels lcov pprof
                   protobuf speedscope trace)
list(TRANSFORM export_sources REPLACE "(.+)" "report/export/\\1.c")
add_library(lineprof_exports OBJECT ${export_sources})
lineprof_configure(lineprof_exports)
target_include_directories(lineprof_exports PRIVATE .)
target_link_libraries(lineprof_exports PUBLIC PkgConfig::LINEPROF_ZLIB)
