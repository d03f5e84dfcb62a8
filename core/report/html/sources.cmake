# The HTML report: its page is put together at build time and compiled in.
find_path(
  LINEPROF_CODEMIRROR addon/runmode/runmode-standalone.js
  PATHS /usr/share/javascript/codemirror
  DOC "A folder of CodeMirror 5, which highlights source in the HTML report")
find_file(
  LINEPROF_CODEMIRROR_LICENCE NAMES LICENSE copyright
  PATHS "${LINEPROF_CODEMIRROR}" /usr/share/doc/libjs-codemirror
  NO_DEFAULT_PATH DOC "CodeMirror's LICENSE, or Debian's copyright file for it")

target_sources(lineprof_views PRIVATE report/html/formats.c)
if(NOT LINEPROF_CODEMIRROR OR NOT LINEPROF_CODEMIRROR_LICENCE)
  message(STATUS "The HTML report needs CodeMirror 5 (libjs-codemirror)")
  target_sources(lineprof_views PRIVATE report/html/missing.c)
  return()
endif()

set(libraries addon/runmode/runmode-standalone.js mode/meta.js)
foreach(language IN LISTS LINEPROF_HTML_LANGUAGES)
  list(APPEND libraries mode/${language}/${language}.js)
endforeach()
list(TRANSFORM libraries PREPEND "${LINEPROF_CODEMIRROR}/")

# Each module comes after those that it imports.
set(modules dom profile numbers route visits theme rows cursor layout columns
            links highlight tables calls listing source frames search flame
            summary spans main)
list(TRANSFORM modules REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/page/\\0.js")

set(template "${CMAKE_CURRENT_LIST_DIR}/page/page.html")
set(style "${CMAKE_CURRENT_LIST_DIR}/page/page.css")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/html_page.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DTEMPLATE=${template}" "-DSTYLE=${style}"
          "-DLIBRARIES=${libraries}" "-DMODULES=${modules}"
          "-DLICENCE=${LINEPROF_CODEMIRROR_LICENCE}" "-DOUTPUT=${embedded}"
          -P "${CMAKE_CURRENT_LIST_DIR}/embed.cmake"
  DEPENDS "${CMAKE_CURRENT_LIST_DIR}/embed.cmake" "${template}" "${style}"
          "${LINEPROF_CODEMIRROR_LICENCE}" ${libraries} ${modules}
  COMMENT "Putting the HTML report's page together"
  VERBATIM)
target_sources(lineprof_views PRIVATE report/html/data.c report/html/html.c
                                      report/html/spans.c "${embedded}")
