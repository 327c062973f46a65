#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heatline::protocol {

/// The code unit that Position::character counts.
enum class Encoding { Utf8, Utf16, Utf32 };

const char* nameOf(Encoding encoding);

struct Position {
  uint32_t line = 0;
  uint32_t character = 0;
};

struct Range {
  Position start, end;
};

/// One edit of a document. Without a range, it replaces the whole text.
struct TextChange {
  std::optional<Range> range;
  std::string text;
};

/// Lines end in LF, CRLF or CR. A position past the end of its line or of the text is clamped.
void applyChange(std::string& text, const TextChange& change, Encoding encoding);

uint32_t lengthOf(std::string_view line, Encoding encoding);

}  // namespace heatline::protocol
