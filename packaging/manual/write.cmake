# Writes the manual page to OUTPUT: lineprof.1.in, with a section for each
# command that is made from what PROGRAM prints as its help.
cmake_minimum_required(VERSION 3.18)

function(read_help result)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${PROGRAM} ${ARGN} --help failed: ${status}")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(convert_help result text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "^Usage: ([^\n]*)" ".B \\1" text "${text}")
  # An entry is a term and two spaces or more, then text that may be wrapped.
  string(REGEX REPLACE "\n          +" "  " text "${text}")
  string(REGEX REPLACE "(\n  [^\n]*)\n([^ \n])" "\\1\n\n\\2" text "${text}")
  string(REGEX REPLACE "\n  +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n\\\\&"
                       text "${text}")
  string(REGEX REPLACE "  +" " " text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
list(TRANSFORM names STRIP)
foreach(name IN LISTS names)
  read_help(help ${name})
  string(REGEX MATCH "lineprof [^\n]*" usage "${help}")
  convert_help(usage "${usage}")
  string(APPEND synopsis ".B ${usage}\n.br\n")
  convert_help(help "${help}")
  string(APPEND commands ".SS ${name}\n${help}")
endforeach()
string(STRIP "${synopsis}" synopsis)
string(STRIP "${commands}" commands)

file(READ "${CMAKE_CURRENT_LIST_DIR}/lineprof.1.in" page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE "${OUTPUT}" "${page}")
