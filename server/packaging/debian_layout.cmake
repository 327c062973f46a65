# Run by CPack on the staged files: where Debian's rules differ from a plain installation.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9n ${share}/man/man1/heatline.1 COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${share}/doc/heatline/LICENSE)
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/notices.sh
  OUTPUT_FILE ${share}/doc/heatline/copyright COMMAND_ERROR_IS_FATAL ANY)
