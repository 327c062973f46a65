#include "server/text/plain_text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>

namespace heatline {
namespace {

struct Letter {
  char32_t code;
  size_t size;
  bool valid = true;
};

/// Decodes the first UTF-8 character. A byte that starts no valid character is returned as an invalid Letter.
Letter firstLetterOf(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Letter{static_cast<char32_t>(code), static_cast<size_t>(size)}
                  : Letter{static_cast<uint8_t>(text[0]), 1, false};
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

size_t columnsOf(char32_t code) { return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)); }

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
  // This pass has no early exit, so that the compiler can vectorize it.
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
      // Escape the bytes, because a terminal would treat a pasted control character as a key press.
      word += "'$'";
      for (const char byte : bytes) word += fmt::format("\\{:03o}", static_cast<uint8_t>(byte));
      word += "''";
    }
  });
  return word + "'";
}

std::string markdownText(std::string_view text) {
  std::string result;
  const auto has = [&](size_t at, int (*kind)(int)) {
    return at < text.size() && kind(static_cast<uint8_t>(text[at])) != 0;
  };
  for (size_t at = 0; at < text.size(); ++at) {
    // Neovim shows the backslashes, so there are none where CommonMark needs none: "<0.1%", "cpu_core".
    const bool isHarmless = (text[at] == '<' && has(at + 1, isdigit)) ||
                            (text[at] == '_' && has(at - 1, isalnum) && has(at + 1, isalnum));
    if (!isHarmless && std::string_view("\\`*_[]<>|&#!~$").find(text[at]) != text.npos) result += '\\';
    result += text[at];
  }
  return result;
}

std::string markdownCode(std::string_view text) {
  std::string fence = "`";
  while (text.find(fence) != text.npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

}  // namespace heatline
