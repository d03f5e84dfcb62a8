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

function(lineprof_install_stock)
  install(TARGETS lineprof_module${suffix} DESTINATION lib/lua/${version})
  install(TARGETS lineprof_lua${suffix} EXPORT lineprof DESTINATION lib
          INCLUDES DESTINATION include)
  lineprof_install_pkg_config(
    lineprof-lua${suffix} "lineprof beside your own Lua ${version}"
    "-L\${libdir} -llineprof_lua${suffix}")
endfunction()

function(lineprof_install_wired)
  set(headers lineprof/wired${suffix})
  install(TARGETS lineprof-lua${suffix} DESTINATION bin)
  if(NOT suffix)
    install(FILES "$<TARGET_FILE:lineprof-lua>${version}" DESTINATION bin)
  endif()
  install(TARGETS lineprof_wired${suffix} EXPORT lineprof
          LIBRARY DESTINATION lib/lineprof
          PUBLIC_HEADER DESTINATION include/${headers}
          INCLUDES DESTINATION include/${headers} include)
  if(TARGET lineprof_wired_cxx${suffix})
    install(TARGETS lineprof_wired_cxx${suffix}
            LIBRARY DESTINATION lib/lineprof NAMELINK_SKIP)
  endif()
  lineprof_install_pkg_config(
    lineprof-wired${suffix} "Lua ${version} with lineprof built in"
    "-L\${libdir}/lineprof -Wl,-rpath,\${libdir}/lineprof -llua${version}"
    CFLAGS "-I\${includedir}/${headers}")
endfunction()

foreach(version IN LISTS lua_versions)
  lineprof_select_lua(${version})
  lineprof_install_stock()
  if(TARGET lineprof_wired${suffix})
    lineprof_install_wired()
    set(has_wired ON)
  endif()
endforeach()
if(has_wired)
  install(TARGETS lineprof_core EXPORT lineprof
          LIBRARY DESTINATION lib/lineprof NAMELINK_SKIP)
endif()
if(TARGET lineprof_luajit)
  install(TARGETS lineprof_modulejit DESTINATION lib/lua/5.1/lineprof)
  install(DIRECTORY hosts/luajit/neovim DESTINATION share/lineprof)
  install(TARGETS lineprof_preload DESTINATION lib/lineprof)
  install(TARGETS lineprof_luajit EXPORT lineprof DESTINATION lib
          INCLUDES DESTINATION include)
  lineprof_install_pkg_config(lineprof-luajit "lineprof beside your own LuaJIT"
                              [[-L${libdir} -llineprof_luajit]])
endif()
if(lua_versions)
  install(FILES hosts/lua/annotations/lineprof.lua
          DESTINATION share/lineprof/annotations)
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
