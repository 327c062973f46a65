# Tests that are scripts around the built program. Each exits with 77 when it lacks a tool.
function(heatline_script_test name labels script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "HEATLINE=$<TARGET_FILE:heatline>;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache"
    LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

heatline_script_test(example_shipped scripts example/run shipped)
heatline_script_test(example_recorded "scripts;kernel"
  support/with_perf.sh ${CMAKE_CURRENT_SOURCE_DIR}/example/run recorded)

heatline_script_test(server_recorded "scripts;kernel"
  support/with_perf.sh $<TARGET_FILE:server_tests> --test-suite=recorded)
heatline_script_test(cli_recorded "scripts;kernel"
  support/with_perf.sh $<TARGET_FILE:cli_tests> --test-suite=recorded)
heatline_script_test(cli_uprobes "scripts;kernel"
  support/with_uprobes.sh $<TARGET_FILE:cli_tests> --test-suite=uprobes)

foreach(part version man bash zsh fish neovim)
  heatline_script_test(installed_${part} scripts packaging/run ${part})
endforeach()

heatline_script_test(neovim editors editors/nvim/run)
heatline_script_test(vscode editors editors/vscode/run)
# A browser, an editor and two language servers leave no room for another test.
set_tests_properties(vscode PROPERTIES PROCESSORS 2)
