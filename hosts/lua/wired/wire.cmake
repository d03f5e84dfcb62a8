# Puts the wiring's macros into a copy of Lua's source. Each anchor must occur
# exactly once, so a source that differs fails the build instead of miscounting.
# No line is added, which keeps Lua's line numbers.

# Replaces `anchor` in the text of `name`. In `wired`, @ stands for the anchor.
function(lineprof_wire name anchor wired)
  string(FIND "${text_${name}}" "${anchor}" first)
  string(FIND "${text_${name}}" "${anchor}" last REVERSE)
  if(first EQUAL -1 OR NOT first EQUAL last)
    message(FATAL_ERROR
      "Cannot wire ${name}: it does not have this text exactly once:\n"
      "${anchor}\nSet ${source_variable} to Lua ${releases}.")
  endif()
  string(REPLACE "@" "${anchor}" wired "${wired}")
  string(REPLACE "${anchor}" "${wired}" text "${text_${name}}")
  set(text_${name} "${text}" PARENT_SCOPE)
endfunction()

# A version's wire.cmake adds a file by setting text_lineprof_NAME.h.
function(lineprof_wire_lua source destination)
  file(GLOB files RELATIVE "${source}" "${source}/l*.[ch]")
  foreach(name IN LISTS files)
    file(READ "${source}/${name}" text_${name})
  endforeach()
  include(vm/${version}/wire.cmake)
  get_cmake_property(added VARIABLES)
  list(FILTER added INCLUDE REGEX "^text_lineprof_.*[.]h$")
  list(TRANSFORM added REPLACE "^text_" "")

  # Unchanged files keep their dates, so that configuring rebuilds nothing.
  foreach(name IN LISTS files added)
    file(WRITE "${destination}/staged" "${text_${name}}")
    configure_file("${destination}/staged" "${destination}/${name}" COPYONLY)
  endforeach()
endfunction()
