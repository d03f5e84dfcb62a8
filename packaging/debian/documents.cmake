# Gives the staged documents the forms that Debian expects.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(READ "${share}/doc/lineprof/NOTICES.md" notices)
file(REMOVE "${share}/doc/lineprof/NOTICES.md")
file(RENAME "${share}/doc/lineprof/LICENSE" "${share}/doc/lineprof/copyright")
file(APPEND "${share}/doc/lineprof/copyright" "\n${notices}")

execute_process(COMMAND gzip -9 --no-name "${share}/man/man1/lineprof.1"
                COMMAND_ERROR_IS_FATAL ANY)
