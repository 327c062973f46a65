#pragma once

#include <string>
#include <string_view>

/// Names and paths from profiles and binaries can hold any bytes. These functions make them safe to show.
namespace heatline {

/// Returns valid UTF-8 on one line. Control characters, bidirectional controls and invalid bytes become
/// escapes such as \x1b.
std::string printable(std::string_view text);

bool isUtf8(std::string_view text);

/// The columns that printable text takes in a terminal.
size_t widthOf(std::string_view text);

/// Printable text cut to `width` columns, with … for what is missing.
std::string cutEnd(std::string_view text, size_t width);
std::string cutStart(std::string_view text, size_t width);

/// Quotes `text` as one word for a POSIX shell.
std::string shellQuoted(std::string_view text);

/// These two functions escape printable text so that Markdown shows it unchanged, as prose or as code.
std::string markdownText(std::string_view text);
std::string markdownCode(std::string_view text);

}  // namespace heatline
