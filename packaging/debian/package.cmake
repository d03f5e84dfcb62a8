# The Debian package, which scripts/deb builds.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(LINEPROF_MAINTAINER "the lineprof authors <nobody@lineprof.invalid>"
    CACHE STRING "The Debian package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_CONTACT "${LINEPROF_MAINTAINER}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "line profiler for Lua 5.1 to 5.5 and LuaJIT")
set(CPACK_PACKAGE_DESCRIPTION
"Shows which lines of a script take the time, how often each ran, and what
they called. This package has the command, the Lua modules, and the libraries
and headers for embedding the profiler.")
# Naming the component spares the manifest of a real installation.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" lineprof Unspecified /)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/documents.cmake")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
    WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack's own shlibs file would offer the wired Luas to others as Debian's.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
set(control "${PROJECT_BINARY_DIR}/packaging/debian")
set(libraries liblineprof)
foreach(version IN LISTS lua_versions)
  lineprof_select_lua(${version})
  list(APPEND libraries liblineprof_lua${suffix})
endforeach()
if(TARGET lineprof_luajit)
  list(APPEND libraries liblineprof_luajit)
endif()
list(TRANSFORM libraries APPEND
     " ${PROJECT_VERSION_MAJOR} lineprof (>= ${PROJECT_VERSION})\n")
file(WRITE "${control}/shlibs" ${libraries})
# A trigger runs ldconfig. CPack would add two scripts that do, unless they are
# named here, and it passes over those that do not exist.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    "${control}/shlibs" "${CMAKE_CURRENT_LIST_DIR}/triggers"
    "${control}/postinst" "${control}/postrm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblua5.4-dev, libjansson-dev")
if(TARGET lineprof-lua)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lua5.4)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS lua5.4)
endif()
include(CPack)
