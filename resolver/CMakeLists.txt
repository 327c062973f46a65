find_package(tsl-robin-map REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_library(IBERTY_LIBRARY NAMES iberty_pic iberty REQUIRED)

# The readers are a library of their own, so that the fuzzers link no elfutils.
heatline_library(heatline_profile
  support names core profile profile/perf profile/perf/records profile/perf/replay profile/pprof profile/text)
target_include_directories(heatline_profile SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(heatline_profile PUBLIC tsl::robin_map
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB PkgConfig::zstd PkgConfig::lzma ${IBERTY_LIBRARY})

pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libdw>=0.188 libelf)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

heatline_library(heatline_resolver elf code dwarf index search heat binary load address assembly probes runs .)
target_include_directories(heatline_resolver SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(heatline_resolver PUBLIC heatline_profile
  PRIVATE PkgConfig::elfutils PkgConfig::deflate PkgConfig::pcre2 PkgConfig::zstd ZLIB::ZLIB ${ZYDIS_LIBRARY}
  ${CMAKE_DL_LIBS})
