find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# The readers are a library of their own, so that the fuzzers link no elfutils.
heatline_library(heatline_profile core profile)
target_include_directories(heatline_profile SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(heatline_profile PUBLIC tsl::robin_map PRIVATE ZLIB::ZLIB PkgConfig::zstd)
