# Puts the wiring's macros into a copy of Lua's source. Each anchor must occur
# exactly once, so a source that differs fails the build instead of miscounting.
# No line is added, which keeps Lua's line numbers.

# Sets `place` to that of `piece` in `text`: its first, or else its only one.
function(lineprof_locate name text piece first_will_do)
  string(FIND "${text}" "${piece}" first)
  string(FIND "${text}" "${piece}" last REVERSE)
  if(first EQUAL -1 OR NOT (first_will_do OR first EQUAL last))
    message(FATAL_ERROR
      "Cannot wire ${name}: it does not have this text exactly once:\n"
      "${piece}\nSet ${source_variable} to Lua ${releases}.")
  endif()
  set(place ${first} PARENT_SCOPE)
endfunction()

# Replaces `anchor` in the text of `name`. In `wired`, @ stands for the anchor.
# With AFTER and a piece of text, that is what must occur once, and the anchor
# is the next one from there.
function(lineprof_wire name anchor wired)
  set(text "${text_${name}}")
  set(start 0)
  if(ARGC GREATER 3)
    lineprof_locate(${name} "${text}" "${ARGV4}" FALSE)
    set(start ${place})
  endif()
  string(SUBSTRING "${text}" ${start} -1 rest)
  lineprof_locate(${name} "${rest}" "${anchor}" ${start})
  math(EXPR start "${start} + ${place}")
  string(LENGTH "${anchor}" length)
  math(EXPR end "${start} + ${length}")
  string(SUBSTRING "${text}" 0 ${start} before)
  string(SUBSTRING "${text}" ${end} -1 after)
  string(REPLACE "@" "${anchor}" wired "${wired}")
  set(text_${name} "${before}${wired}${after}" PARENT_SCOPE)
endfunction()

# A wire.cmake adds a file by setting text_lineprof_NAME.h.
function(lineprof_wire_lua source destination)
  file(GLOB files RELATIVE "${source}" "${source}/l*.[ch]")
  foreach(name IN LISTS files)
    file(READ "${source}/${name}" text_${name})
  endforeach()
  include(vm/${family}/wire.cmake)
  get_cmake_property(added VARIABLES)
  list(FILTER added INCLUDE REGEX "^text_lineprof_.*[.]h$")
  list(TRANSFORM added REPLACE "^text_" "")

  # Unchanged files keep their dates, so that configuring rebuilds nothing.
  foreach(name IN LISTS files added)
    file(WRITE "${destination}/staged" "${text_${name}}")
    configure_file("${destination}/staged" "${destination}/${name}" COPYONLY)
  endforeach()
endfunction()
