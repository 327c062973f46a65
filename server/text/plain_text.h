#pragma once

#include <string>
#include <string_view>

/// Names and paths come from profiles and binaries, and can hold any bytes. These keep them text.
namespace heatline {

/// Valid UTF-8 on one line. Control characters, marks that reorder text and stray bytes become escapes
/// such as \x1b.
std::string printable(std::string_view text);

bool isUtf8(std::string_view text);

/// The columns that printable text takes in a terminal.
size_t widthOf(std::string_view text);

/// Printable text cut to `width` columns, with … for what is missing.
std::string cutEnd(std::string_view text, size_t width);
std::string cutStart(std::string_view text, size_t width);

/// One word for a POSIX shell.
std::string shellQuoted(std::string_view text);

/// Printable text as Markdown that shows it unchanged: as prose, and as code.
std::string markdownText(std::string_view text);
std::string markdownCode(std::string_view text);

}  // namespace heatline
