find_package(doctest REQUIRED)

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Optimising the tests takes longer than running them.
add_compile_options(-O0)

heatline_library(heatline_test_support support)
target_link_libraries(heatline_test_support PUBLIC heatline_profile doctest::doctest)
target_link_libraries(heatline_test_support PRIVATE PkgConfig::zstd)

# A doctest program of the sources in the folders named. Its suite `recorded` needs perf, and is run apart.
function(heatline_test name)
  add_executable(${name})
  heatline_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE heatline_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --test-suite-exclude=recorded)
endfunction()

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

heatline_test(profile_tests
  resolver/support resolver/names resolver/core resolver/profile resolver/profile/perf/records resolver/profile/perf/replay)

add_executable(make_recording tools/make_recording.cpp)
target_link_libraries(make_recording PRIVATE heatline_test_support)
add_executable(as_refused_user tools/as_refused_user.cpp)
set_target_properties(make_recording as_refused_user PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(HEATLINE_FUZZ)
  add_subdirectory(fuzz)
endif()

include(scripts.cmake)

add_subdirectory(fixtures)
add_subdirectory(resolver)

heatline_test(heat_tests resolver/heat)
target_link_libraries(heat_tests PRIVATE heatline_resolver)
add_subdirectory(server/cli)
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh)

heatline_test(server_tests protocol server/lsp server/text server/sources server/model server/compare server/record)
target_link_libraries(server_tests PRIVATE heatline_server)
target_compile_definitions(server_tests PRIVATE HEATLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_tests_properties(server_tests profile_tests PROPERTIES LABELS threads)
