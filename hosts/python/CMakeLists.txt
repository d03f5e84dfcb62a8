# The host for CPython, built once for each interpreter that has its headers.
set(LINEPROF_PYTHONS python3 CACHE STRING "The Pythons to build the host for")

set(files __init__.py __main__.py _command.py _magic.py _native.pyi _waker.py
          _startup/sitecustomize.py py.typed)
set(query [[
import sys, sysconfig
print("%d.%d" % sys.version_info[:2], sys.executable,
      sysconfig.get_path("include"), sysconfig.get_config_var("EXT_SUFFIX"),
      sep=";", end="")]])

function(lineprof_add_python version executable headers suffix)
  set(site lib/python${version}/site-packages)
  set(package "${PROJECT_BINARY_DIR}/${site}/lineprof")
  set(target lineprof_python${version})
  set(hooks monitoring.c)
  if(version STREQUAL 3.11)
    set(hooks tracing.c)
  endif()
  add_library(${target} MODULE blocks.c code.c events.c marks.c module.c probes.c
              process.c profile.c recording.c sources.c strands.c ${hooks})
  lineprof_configure(${target})
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  # Python fixes the parameters of every callback.
  target_compile_options(${target} PRIVATE -Wno-unused-parameter -fno-plt)
  target_link_libraries(${target} PRIVATE lineprof_runtime Threads::Threads
                                          ${CMAKE_DL_LIBS} m)
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  # The suffix keeps every other Python from loading it.
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX "${suffix}"
    LIBRARY_OUTPUT_DIRECTORY "${package}" LINEPROF_INTERPRETER "${executable}")
  add_dependencies(lineprof_python ${target})

  # A component of its own, so that the Debian package needs no Python.
  if(LINEPROF_INSTALL)
    install(TARGETS ${target} DESTINATION ${site}/lineprof COMPONENT python)
  endif()
  foreach(file IN LISTS files)
    configure_file(lineprof/${file} "${package}/${file}" COPYONLY)
    get_filename_component(folder ${site}/lineprof/${file} DIRECTORY)
    if(LINEPROF_INSTALL)
      install(FILES lineprof/${file} DESTINATION ${folder} COMPONENT python)
    endif()
  endforeach()
endfunction()

add_custom_target(lineprof_python)
add_dependencies(lineprof_python lineprof_command)
lineprof_inline_across(code.c events.c monitoring.c tracing.c)
foreach(python IN LISTS LINEPROF_PYTHONS)
  execute_process(COMMAND "${python}" -c "${query}" OUTPUT_VARIABLE facts
                  ERROR_QUIET)
  if(NOT facts MATCHES "^(3[.]1[1-4]);[^;]*;([^;]*);[.]cpython-3[0-9]+-")
    message(STATUS "The Python host needs CPython 3.11 to 3.14 with the GIL, "
                   "which '${python}' is not")
  elseif(NOT EXISTS "${CMAKE_MATCH_2}/Python.h")
    message(STATUS "The Python host needs '${python}' with its headers "
                   "(python3-dev)")
  elseif(NOT TARGET lineprof_python${CMAKE_MATCH_1})
    lineprof_add_python(${facts})
  endif()
endforeach()

# What `lineprof run` starts for Python code. It finds the host, or says how to.
configure_file(lineprof_command.py
               "${PROJECT_BINARY_DIR}/share/lineprof/lineprof_command.py" COPYONLY)
if(LINEPROF_INSTALL)
  install(FILES lineprof_command.py DESTINATION share/lineprof)
endif()
