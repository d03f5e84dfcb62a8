find_package(ZLIB REQUIRED)
foreach(name callgrind dprof folded formats graph labels lcov pprof protobuf
             speedscope)
  target_sources(lineprof_command PRIVATE report/export/${name}.c)
endforeach()
target_link_libraries(lineprof_command PRIVATE ZLIB::ZLIB)
