# What find_package(lineprof) reads. A component is a target's name, such as
# `wired`, which an installation built without Lua's source lacks.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
# Found through /lib, which is a link to /usr/lib, the prefix would seem to be /.
get_filename_component(lineprof_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${lineprof_folder}/lineprof-targets.cmake")

foreach(lineprof_component IN LISTS lineprof_FIND_COMPONENTS)
  if(TARGET lineprof::${lineprof_component})
    set(lineprof_${lineprof_component}_FOUND TRUE)
  elseif(lineprof_FIND_REQUIRED_${lineprof_component})
    set(lineprof_FOUND FALSE)
    string(CONCAT lineprof_NOT_FOUND_MESSAGE
           "This installation has no target lineprof::${lineprof_component}. "
           "A whole one, as scripts/build makes, has lineprof, static, lua, "
           "wired and command.")
  endif()
endforeach()
