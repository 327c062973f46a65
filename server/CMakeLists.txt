find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

heatline_library(heatline_server text sources model compare probes remarks views record watch workspace wire page lsp cli)
target_include_directories(heatline_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(heatline_server
  PUBLIC heatline_resolver heatline_protocol
  PRIVATE CLI11::CLI11 PkgConfig::md PkgConfig::utf8proc PkgConfig::zstd ZLIB::ZLIB)

configure_file(version.h.in server/version.h)
# The page's scripts become one module, so they import nothing.
foreach(file flame_chart.css flame_chart.js page.css page.js)
  string(MAKE_C_IDENTIFIER ${file} variable)
  file(READ page/${file} text)
  string(REGEX REPLACE "\nimport [^\n]*" "" ${variable} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(page/template.h.in server/page/template.h @ONLY)
target_include_directories(heatline_server PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

add_executable(heatline main.cpp)
target_link_libraries(heatline PRIVATE heatline_server)

add_subdirectory(packaging)
