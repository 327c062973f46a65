add_subdirectory(programs)

add_executable(cli_tests)
heatline_sources(cli_tests .)
target_link_libraries(cli_tests PRIVATE heatline_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE HEATLINE_PROGRAM="$<TARGET_FILE:heatline>"
  LEDGER_BUILDS="${CMAKE_CURRENT_BINARY_DIR}/programs" PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(cli_tests heatline ledgers)

add_test(NAME cli COMMAND cli_tests --test-suite-exclude=x86-64,clang,rust,go,recorded,uprobes)
foreach(suite x86-64 clang rust go)
  if(suite IN_LIST HEATLINE_POSSIBLE_SUITES)
    add_test(NAME cli_${suite} COMMAND cli_tests --test-suite=${suite})
  else()
    add_test(NAME cli_${suite} COMMAND sh -c "exit 77")
  endif()
endforeach()
set_tests_properties(cli cli_x86-64 cli_clang cli_rust cli_go PROPERTIES LABELS resolver SKIP_RETURN_CODE 77)
