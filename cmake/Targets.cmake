# The targets that other projects use. They have the same names after
# find_package as after FetchContent or add_subdirectory.
function(lineprof_publish target name)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      add_executable(lineprof::${name} ALIAS ${target})
    else()
      add_library(lineprof::${name} ALIAS ${target})
    endif()
  endif()
endfunction()

lineprof_publish(lineprof_shared lineprof)
lineprof_publish(lineprof_archive static)
lineprof_publish(lineprof_lua lua)
lineprof_publish(lineprof_wired wired)
lineprof_publish(lineprof_command command)
