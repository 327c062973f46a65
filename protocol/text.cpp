#include "protocol/text.h"

#include <algorithm>

namespace heatline::protocol {
namespace {

/// Returns how many code units of `encoding` one UTF-8 byte contributes.
uint32_t unitsOf(uint8_t byte, Encoding encoding) {
  if (encoding == Encoding::Utf8) return 1;
  if ((byte & 0xc0) == 0x80) return 0;
  return byte >= 0xf0 && encoding == Encoding::Utf16 ? 2 : 1;
}

/// Returns the offset of `line`, or the end of the text if there are too few lines.
size_t startOfLine(std::string_view text, uint32_t line) {
  const auto next = [&](char letter, size_t from) { return std::min(text.find(letter, from), text.size()); };
  size_t start = 0;
  for (size_t feed = next('\n', 0), carriage = next('\r', 0); line > 0 && start < text.size(); --line) {
    start = std::min((carriage + 1 < feed || feed == text.size() ? carriage : feed) + 1, text.size());
    if (feed < start) feed = next('\n', start);
    if (carriage < start) carriage = next('\r', start);
  }
  return start;
}

size_t offsetOf(std::string_view text, Position position, Encoding encoding) {
  size_t at = startOfLine(text, position.line);
  for (uint32_t units = 0; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at) {
    units += unitsOf(text[at], encoding);
    if (units > position.character) break;
  }
  return at;
}

}  // namespace

const char* nameOf(Encoding encoding) {
  return encoding == Encoding::Utf8 ? "utf-8" : encoding == Encoding::Utf16 ? "utf-16" : "utf-32";
}

void applyChange(std::string& text, const TextChange& change, Encoding encoding) {
  const size_t start = change.range ? offsetOf(text, change.range->start, encoding) : 0;
  const size_t end = change.range ? offsetOf(text, change.range->end, encoding) : text.size();
  text.replace(start, std::max(start, end) - start, change.text);
}

uint32_t lengthOf(std::string_view line, Encoding encoding) {
  uint32_t length = 0;
  for (const char byte : line) length += unitsOf(byte, encoding);
  return length;
}

}  // namespace heatline::protocol
