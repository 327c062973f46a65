#include "server/text/plain_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cstdint>
#include <cwchar>
#include <functional>
#include <numeric>

namespace heatline {
namespace {

struct Letter {
  char32_t code;
  size_t size;
  bool valid = true;
};

Letter firstLetterOf(std::string_view text) {
  const auto first = static_cast<uint8_t>(text[0]);
  const Letter stray{first, 1, false};
  if (first < 0x80) return {first, 1};
  const size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc2 || first > 0xf4 || text.size() < size) return stray;
  char32_t code = first & (0x7f >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return stray;
    code = code << 6 | (next & 0x3f);
  }
  const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
  return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? stray : Letter{code, size};
}

template <class Visit>
void forEachLetter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Letter letter = firstLetterOf(text);
    visit(letter, text.substr(0, letter.size));
    text.remove_prefix(letter.size);
  }
}

bool isVisibleAscii(char letter) { return letter >= ' ' && letter <= '~'; }

size_t columnsOf(char32_t code) {
  if (code < 0x80) return 1;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(unicode);
  const int columns = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return columns < 0 ? 1 : columns;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, isVisibleAscii)) return std::string(text);
  std::string result;
  forEachLetter(text, [&](const Letter& letter, std::string_view bytes) {
    const auto code = static_cast<uint32_t>(letter.code);
    if (!letter.valid || code < 0x20 || (code >= 0x7f && code < 0xa0))
      result += fmt::format("\\x{:02x}", code);
    else if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069))
      result += fmt::format("\\u{:04x}", code);
    else
      result += bytes;
  });
  return result;
}

bool isUtf8(std::string_view text) {
  // Without an early exit, the compiler takes many bytes at once.
  if (std::accumulate(text.begin(), text.end(), uint8_t{}, std::bit_or<uint8_t>()) < 0x80) return true;
  bool valid = true;
  forEachLetter(text, [&](const Letter& letter, std::string_view) { valid = valid && letter.valid; });
  return valid;
}

size_t widthOf(std::string_view text) {
  size_t width = 0;
  forEachLetter(text, [&](const Letter& letter, std::string_view) { width += columnsOf(letter.code); });
  return width;
}

std::string cutEnd(std::string_view text, size_t width) {
  if (widthOf(text) <= width) return std::string(text);
  std::string result;
  size_t used = 0;
  forEachLetter(text, [&](const Letter& letter, std::string_view bytes) {
    used += columnsOf(letter.code);
    if (used < width) result += bytes;
  });
  return result + "…";
}

std::string cutStart(std::string_view text, size_t width) {
  size_t left = widthOf(text);
  if (left <= width) return std::string(text);
  std::string result = "…";
  forEachLetter(text, [&](const Letter& letter, std::string_view bytes) {
    if (left < width) result += bytes;
    left -= columnsOf(letter.code);
  });
  return result;
}

std::string shellQuoted(std::string_view text) {
  const auto isPlain = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("/._-+=:,@%").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return std::string(text);
  if (std::ranges::all_of(text, isVisibleAscii) && text.find('\'') == text.npos)
    return fmt::format("'{}'", text);
  std::string word = "'";
  forEachLetter(text, [&](const Letter&, std::string_view bytes) {
    if (bytes == "'") {
      word += R"('\'')";
    } else if (printable(bytes) == bytes) {
      word += bytes;
    } else {
      // Pasted into a terminal, the byte itself would act as a key.
      word += "'$'";
      for (const char byte : bytes) word += fmt::format("\\{:03o}", static_cast<uint8_t>(byte));
      word += "''";
    }
  });
  return word + "'";
}

std::string markdownText(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&#!~$").find(letter) != text.npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string markdownCode(std::string_view text) {
  std::string fence = "`";
  while (text.find(fence) != text.npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

}  // namespace heatline
