# The Debian package, which scripts/deb builds.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the lineprof authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "line profiler for Lua 5.4")
set(CPACK_PACKAGE_DESCRIPTION
"Shows which lines of a script take the time, how often each ran, and what
they called. This package has the command, the Lua module, and the libraries
and headers for embedding the profiler.")
# Naming the component spares the manifest of a real installation.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" lineprof Unspecified /)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/documents.cmake")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
    WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No shlibs file: it would offer the wired Lua to other packages as Debian's.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblua5.4-dev, libjansson-dev")
if(TARGET lineprof-lua)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lua5.4)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS lua5.4)
endif()
include(CPack)
