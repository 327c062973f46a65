find_package(CLI11 REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)

# dtl 1.20 assigns to a member in a const function that nobody calls, which clang 19 refuses. It gets a mended copy.
file(READ ${DTL_INCLUDE_DIR}/dtl/Diff.hpp diff_header)
string(REPLACE "enableTrivial () const" "enableTrivial ()" mended_header "${diff_header}")
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT mended_header STREQUAL diff_header)
  file(COPY ${DTL_INCLUDE_DIR}/dtl DESTINATION mended PATTERN Diff.hpp EXCLUDE)
  file(CONFIGURE OUTPUT mended/dtl/Diff.hpp CONTENT "@mended_header@" @ONLY)
  set(DTL_INCLUDE_DIR ${CMAKE_CURRENT_BINARY_DIR}/mended)
endif()

heatline_library(heatline_server workspace wire lsp cli)
target_include_directories(heatline_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(heatline_server PUBLIC heatline_resolver heatline_protocol PRIVATE CLI11::CLI11 PkgConfig::md)

configure_file(version.h.in server/version.h)
target_include_directories(heatline_server PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

add_executable(heatline main.cpp)
target_link_libraries(heatline PRIVATE heatline_server)

add_subdirectory(packaging)
