# `ctest -L fuzz` runs each fuzzer briefly. For a long run, in the build folder:
#
#     tests/fuzz/write_seeds corpus && tests/fuzz/fuzz_pprof -max_total_time=600 corpus/pprof
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "HEATLINE_FUZZ needs clang: configure with -DCMAKE_CXX_COMPILER=clang++-19")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The sanitizers' runtime has idle coverage hooks, so the other programs of this build link these as ever.
foreach(library heatline_profile heatline_protocol)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_definitions(${library} PRIVATE _GLIBCXX_ASSERTIONS)
endforeach()

find_package(ZLIB REQUIRED)
add_executable(write_seeds write_seeds.cpp)
target_include_directories(write_seeds SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(write_seeds PRIVATE heatline_test_support heatline_protocol ZLIB::ZLIB)
add_test(NAME fuzz_seeds COMMAND write_seeds seeds)
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP fuzz_seeds LABELS fuzz)

function(heatline_fuzzer name source library)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=2000 -timeout=60 -verbosity=0 seeds/${name})
  set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED fuzz_seeds LABELS fuzz)
endfunction()

add_library(heatline_fuzz_reading STATIC reading.cpp invariants.cpp)
target_link_libraries(heatline_fuzz_reading PUBLIC heatline_profile)

set(names perf_data pprof gperftools perf_script folded callgrind firefox heaptrack)
set(formats PerfData Pprof Gperftools PerfScript Folded Callgrind Firefox Heaptrack)
foreach(name format IN ZIP_LISTS names formats)
  heatline_fuzzer(${name} reader_fuzzer.cpp heatline_fuzz_reading)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZED_FORMAT=${format})
endforeach()

heatline_fuzzer(jitdump jitdump_fuzzer.cpp heatline_profile)
heatline_fuzzer(protocol protocol_fuzzer.cpp heatline_protocol)

# The server's library is not instrumented, so this target compiles the reader itself.
heatline_fuzzer(remarks "remarks_fuzzer.cpp;${PROJECT_SOURCE_DIR}/server/remarks/records.cpp"
  "heatline_profile;heatline_protocol;ZLIB::ZLIB")
target_compile_options(fuzz_remarks PRIVATE -fsanitize=fuzzer-no-link)

heatline_fuzzer(index
  "index_fuzzer.cpp;${PROJECT_SOURCE_DIR}/resolver/index/binary_index.cpp;${PROJECT_SOURCE_DIR}/resolver/index/index_file.cpp;${PROJECT_SOURCE_DIR}/resolver/index/index_place.cpp"
  heatline_resolver)
target_compile_options(fuzz_index PRIVATE -fsanitize=fuzzer-no-link)
