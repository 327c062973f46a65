find_package(doctest REQUIRED)

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

heatline_library(heatline_test_support support)
target_link_libraries(heatline_test_support PUBLIC heatline_profile doctest::doctest)
target_link_libraries(heatline_test_support PRIVATE PkgConfig::zstd)

# A doctest program of all sources under the folders given.
function(heatline_test name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE heatline_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

heatline_test(profile_tests resolver/core resolver/profile)
