# What cmake --install puts where. The folders under the prefix are fixed: the
# command finds the interpreter, the module and the wired library by their
# places relative to bin/, which is what lets a prefix be moved.
include(CMakePackageConfigHelpers)
set(generated "${PROJECT_BINARY_DIR}/packaging")

# A pkg-config file, with paths relative to its own.
function(lineprof_install_pkg_config name description libraries)
  cmake_parse_arguments(PARSE_ARGV 3 extra "" "CFLAGS;PRIVATE" "")
  configure_file(packaging/lineprof.pc.in "${generated}/${name}.pc" @ONLY)
  install(FILES "${generated}/${name}.pc" DESTINATION lib/pkgconfig)
endfunction()

install(TARGETS lineprof_command EXPORT lineprof DESTINATION bin)
install(TARGETS lineprof_shared lineprof_archive EXPORT lineprof DESTINATION lib
        INCLUDES DESTINATION include)
install(DIRECTORY include/lineprof DESTINATION include)
lineprof_install_pkg_config(
  lineprof "A line profiler for bytecode interpreters" [[-L${libdir} -llineprof]]
  PRIVATE "-ljansson -pthread -ldl -lm")

if(TARGET lineprof_module)
  install(TARGETS lineprof_module DESTINATION lib/lua/5.4)
  install(FILES hosts/lua/annotations/lineprof.lua
          DESTINATION share/lineprof/annotations)
  install(TARGETS lineprof_lua EXPORT lineprof DESTINATION lib
          INCLUDES DESTINATION include)
  lineprof_install_pkg_config(
    lineprof-lua "lineprof beside your own Lua 5.4"
    [[-L${libdir} -llineprof_lua]])
endif()

if(TARGET lineprof_wired)
  install(TARGETS lineprof-lua DESTINATION bin)
  install(TARGETS lineprof_wired EXPORT lineprof
          LIBRARY DESTINATION lib/lineprof
          PUBLIC_HEADER DESTINATION include/lineprof/wired
          INCLUDES DESTINATION include/lineprof/wired include)
  lineprof_install_pkg_config(
    lineprof-wired "Lua 5.4 with lineprof built in"
    [[-L${libdir}/lineprof -Wl,-rpath,${libdir}/lineprof -llua5.4]]
    CFLAGS [[-I${includedir}/lineprof/wired]])
endif()

install(EXPORT lineprof NAMESPACE lineprof:: FILE lineprof-targets.cmake
        DESTINATION lib/cmake/lineprof)
write_basic_package_version_file("${generated}/lineprof-config-version.cmake"
                                 COMPATIBILITY SameMajorVersion)
install(FILES packaging/lineprof-config.cmake
              "${generated}/lineprof-config-version.cmake"
        DESTINATION lib/cmake/lineprof)

# The page's options are those that the command itself lists.
if(NOT CMAKE_CROSSCOMPILING)
  set(manual "${PROJECT_SOURCE_DIR}/packaging/manual")
  add_custom_command(
    OUTPUT "${generated}/lineprof.1"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:lineprof_command>"
            "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${generated}/lineprof.1"
            -P "${manual}/write.cmake"
    DEPENDS lineprof_command "${manual}/write.cmake" "${manual}/lineprof.1.in"
    VERBATIM)
  add_custom_target(lineprof_manual ALL DEPENDS "${generated}/lineprof.1")
  install(FILES "${generated}/lineprof.1" DESTINATION share/man/man1)
endif()

include(packaging/notices.cmake)
install(FILES LICENSE "${generated}/NOTICES.md" DESTINATION share/doc/lineprof)
