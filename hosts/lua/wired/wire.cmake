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
      "${anchor}\nSet LINEPROF_LUA_SOURCE to Lua 5.4.4 to 5.4.8.")
  endif()
  string(REPLACE "@" "${anchor}" wired "${wired}")
  string(REPLACE "${anchor}" "${wired}" text "${text_${name}}")
  set(text_${name} "${text}" PARENT_SCOPE)
endfunction()

function(lineprof_wire_lua source destination)
  file(GLOB files RELATIVE "${source}" "${source}/l*.[ch]")
  foreach(name IN LISTS files)
    file(READ "${source}/${name}" text_${name})
  endforeach()
  include(vm/5.4/wire.cmake)

  # Unchanged files keep their dates, so that configuring rebuilds nothing.
  foreach(name IN LISTS files ITEMS lineprof_jumptab.h)
    file(WRITE "${destination}/staged" "${text_${name}}")
    configure_file("${destination}/staged" "${destination}/${name}" COPYONLY)
  endforeach()
endfunction()
