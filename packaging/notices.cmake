# Writes NOTICES.md with the terms of each part appended, from the very files
# that this build compiles.
file(READ "${PROJECT_SOURCE_DIR}/NOTICES.md" notices)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS NOTICES.md)

# Appends what `pattern` matches in `file`.
function(lineprof_add_notice name file pattern)
  file(READ "${file}" text)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "${file} does not hold the licence of ${name}. Use an "
      "unmodified ${name}, or set LINEPROF_INSTALL to OFF.")
  endif()
  string(REGEX REPLACE "\n\\* ?" "\n" text "${CMAKE_MATCH_0}")
  string(STRIP "${text}" text)
  set(notices "${notices}\n## ${name}\n\n```\n${text}\n```\n" PARENT_SCOPE)
endfunction()

find_file(LINEPROF_UTHASH_HEADER uthash.h DOC "uthash.h, for its licence")
if(NOT LINEPROF_UTHASH_HEADER)
  message(FATAL_ERROR "uthash.h was not found. Install uthash (uthash-dev on "
    "Debian), or set LINEPROF_UTHASH_HEADER to the file.")
endif()
lineprof_add_notice(uthash "${LINEPROF_UTHASH_HEADER}"
                    "Copyright \\(c\\).*SUCH DAMAGE\\.")
foreach(version IN LISTS lua_versions)
  get_property(lua_headers GLOBAL PROPERTY lineprof_lua_headers_${version})
  lineprof_add_notice("Lua ${version}" "${lua_headers}/lua.h"
                      "\n\\* Copyright \\(C\\).*IN THE SOFTWARE\\.")
endforeach()
if(LINEPROF_CODEMIRROR AND LINEPROF_CODEMIRROR_LICENCE)
  lineprof_add_notice(CodeMirror "${LINEPROF_CODEMIRROR_LICENCE}" ".+")
endif()
file(WRITE "${generated}/NOTICES.md" "${notices}")
