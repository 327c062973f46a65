# An installation is the component `common`, with either `program` or `portable`.
include(GNUInstallDirs)

install(TARGETS heatline COMPONENT program)

# Installs what `heatline --generate` prints.
function(heatline_generate kind name folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${kind}/${name})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${kind})
  add_custom_command(OUTPUT ${file} COMMAND heatline --generate ${kind} > ${file} DEPENDS heatline)
  target_sources(heatline_manual PRIVATE ${file})
  install(FILES ${file} DESTINATION ${folder} COMPONENT common)
endfunction()

add_custom_target(heatline_manual ALL)
heatline_generate(man heatline.1 ${CMAKE_INSTALL_MANDIR}/man1)
heatline_generate(bash heatline ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
heatline_generate(zsh _heatline ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
heatline_generate(fish heatline.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(plugin ${PROJECT_SOURCE_DIR}/editors/nvim)
install(DIRECTORY ${plugin}/doc ${plugin}/lua ${plugin}/plugin
  DESTINATION ${CMAKE_INSTALL_DATADIR}/nvim/site/pack/heatline/start/heatline COMPONENT common)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT common
  PATTERN example EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
  DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT common OPTIONAL)

# The same objects, linked so that they need only glibc. Other libraries come from their archives, except Zydis, of which
# Debian has none. It is shipped beside the program.
add_executable(heatline_portable EXCLUDE_FROM_ALL ../main.cpp fmt.cpp)
set(ours heatline_server heatline_resolver heatline_profile heatline_protocol)
add_dependencies(heatline_portable ${ours})
list(TRANSFORM ours REPLACE ".+" "$<TARGET_FILE:\\0>")
target_include_directories(heatline_portable PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(heatline_portable PRIVATE ${ours} ${IBERTY_LIBRARY} ${ZYDIS_LIBRARY}
  -Wl,-Bstatic dw elf deflate zstd lzma bz2 z md utf8proc pcre2-8 -Wl,-Bdynamic Threads::Threads ${CMAKE_DL_LIBS})
# Hiding the archives' symbols keeps them from displacing those of libdebuginfod's own libelf and zlib.
target_link_options(heatline_portable PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
set_target_properties(heatline_portable PROPERTIES BUILD_RPATH "$ORIGIN/../lib/heatline;$ORIGIN")
install(PROGRAMS $<TARGET_FILE:heatline_portable> TYPE BIN RENAME heatline COMPONENT portable EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};heatline;program;/" "${PROJECT_BINARY_DIR};heatline;common;/")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian_layout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The heatline authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CPU profiles on source lines, in the editor and the terminal")
set(CPACK_PACKAGE_DESCRIPTION "heatline reads perf.data, pprof and folded stacks, and shows what each source
line costs. It is a language server and a command, and comes with a Neovim
plugin.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The symbols alone would admit older releases, which heatline is not tested with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdw1 (>= 0.188)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS linux-perf)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, neovim (>= 0.10)")
include(CPack)
