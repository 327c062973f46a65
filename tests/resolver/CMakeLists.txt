find_package(nlohmann_json REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libdw libelf)

add_executable(resolver_tests)
heatline_sources(resolver_tests . elf dwarf search load address)
target_link_libraries(resolver_tests PRIVATE heatline_test_support heatline_server nlohmann_json::nlohmann_json
  PkgConfig::elfutils)
target_compile_definitions(resolver_tests PRIVATE
  HEATLINE_PROGRAM="$<TARGET_FILE:heatline>"
  HEATLINE_FIXTURES="${PROJECT_BINARY_DIR}/tests/fixtures"
  HEATLINE_FIXTURE_SOURCES="${PROJECT_SOURCE_DIR}/tests/fixtures")
set_target_properties(resolver_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(resolver_tests heatline fixtures)

# A doctest suite needs a tool that tests/fixtures/CMakeLists.txt names. All other cases run everywhere.
set(suites x86-64 clang dwz debuginfod opd rust go fortran)
list(JOIN suites , excluded)
add_test(NAME resolver COMMAND resolver_tests --test-suite-exclude=${excluded})
set_tests_properties(resolver PROPERTIES LABELS resolver)
foreach(suite IN LISTS suites)
  if(suite IN_LIST HEATLINE_POSSIBLE_SUITES)
    add_test(NAME resolver_${suite} COMMAND resolver_tests --test-suite=${suite})
  else()
    add_test(NAME resolver_${suite} COMMAND sh -c "exit 77")
  endif()
  set_tests_properties(resolver_${suite} PROPERTIES LABELS resolver SKIP_RETURN_CODE 77)
endforeach()
