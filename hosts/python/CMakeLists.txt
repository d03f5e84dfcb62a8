# The host for CPython 3.11, which is built only where its headers are.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LINEPROF_PYTHON QUIET python-3.11)
if(NOT LINEPROF_PYTHON_FOUND)
  message(STATUS "The Python host needs Python 3.11's headers (python3-dev)")
  return()
endif()

set(site lib/python3.11/site-packages)
set(package "${PROJECT_BINARY_DIR}/${site}/lineprof")

add_library(lineprof_python MODULE code.c module.c probes.c tracer.c)
lineprof_configure(lineprof_python)
lineprof_inline_across(tracer.c)
target_include_directories(lineprof_python SYSTEM
                           PRIVATE ${LINEPROF_PYTHON_INCLUDE_DIRS})
# Python fixes the parameters of every callback.
target_compile_options(lineprof_python PRIVATE -Wno-unused-parameter)
target_link_libraries(lineprof_python PRIVATE lineprof_runtime Threads::Threads
                                              ${CMAKE_DL_LIBS} m)
target_link_options(lineprof_python PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# The suffix keeps every other Python from loading it.
set_target_properties(
  lineprof_python PROPERTIES OUTPUT_NAME _native PREFIX ""
  SUFFIX ".cpython-311-${CMAKE_LIBRARY_ARCHITECTURE}.so"
  LIBRARY_OUTPUT_DIRECTORY "${package}")

set(files __init__.py __main__.py _native.pyi py.typed)
foreach(file IN LISTS files)
  configure_file(lineprof/${file} "${package}/${file}" COPYONLY)
endforeach()

# A component of its own, so that the Debian package needs no Python.
if(LINEPROF_INSTALL)
  list(TRANSFORM files PREPEND lineprof/)
  install(TARGETS lineprof_python DESTINATION ${site}/lineprof COMPONENT python)
  install(FILES ${files} DESTINATION ${site}/lineprof COMPONENT python)
endif()
