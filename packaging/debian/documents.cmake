# Gives the staged documents the forms that Debian expects.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(READ "${share}/doc/lineprof/NOTICES.md" notices)
file(REMOVE "${share}/doc/lineprof/NOTICES.md")
file(RENAME "${share}/doc/lineprof/LICENSE" "${share}/doc/lineprof/copyright")
file(APPEND "${share}/doc/lineprof/copyright" "\n${notices}")

# The history is git's, so the changelog has only the entry that Debian needs.
set(ENV{LC_ALL} C)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${share}/doc/lineprof/changelog"
     "lineprof (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * Build version ${CPACK_PACKAGE_VERSION} from source.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")

execute_process(COMMAND gzip -9 --no-name "${share}/man/man1/lineprof.1"
                        "${share}/doc/lineprof/changelog"
                COMMAND_ERROR_IS_FATAL ANY)

# The command's page describes the interpreters too.
file(GLOB interpreters RELATIVE "${share}/../bin" "${share}/../bin/lineprof-*")
foreach(name IN LISTS interpreters)
  file(CREATE_LINK lineprof.1.gz "${share}/man/man1/${name}.1.gz" SYMBOLIC)
endforeach()

configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides"
               "${share}/lintian/overrides/lineprof" COPYONLY)

# What was written here follows the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX "${share}"
                COMMAND_ERROR_IS_FATAL ANY)
