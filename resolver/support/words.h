#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

/// Taking lines of text apart without copying them.
namespace heatline::text {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

/// An algorithm inlines a lambda, and calls a function through its pointer.
constexpr auto isBlank = [](char letter) { return letter == ' ' || letter == '\t'; };
constexpr bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

constexpr std::string_view trimEnd(std::string_view text) {
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  return trimEnd(text);
}

/// Both say whether there was something to drop.
constexpr bool dropPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool dropSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Removes and returns what comes before the first `separator`, or all. The separator goes too.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Removes and returns a line, whether it ends in LF, CRLF or CR.
constexpr std::string_view takeLine(std::string_view& text) {
  // find() is several times quicker than find_first_of(). The parts bound its search in a text with only CRs.
  constexpr size_t step = 256;
  size_t size = 0;
  for (size_t taken = step; taken == step; size += taken) {
    std::string_view part = text.substr(size, step);
    part = part.substr(0, part.find('\n'));
    taken = std::min(part.find('\r'), part.size());
  }
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  dropPrefix(text, "\r");
  dropPrefix(text, "\n");
  return line;
}

/// Both remove and return a word, and leave `text` trimmed.
inline std::string_view takeWord(std::string_view& text) {
  text = trim(text);
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), isBlank));
  text = trim(text.substr(word.size()));
  return word;
}

inline std::string_view takeLastWord(std::string_view& text) {
  text = trim(text);
  const std::string_view word(std::find_if(text.rbegin(), text.rend(), isBlank).base(), text.end());
  text = trimEnd(text.substr(0, text.size() - word.size()));
  return word;
}

/// Nothing unless all of `text` is a number that fits.
template <class Number>
std::optional<Number> number(std::string_view text, int base = 10) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

inline std::optional<uint64_t> hexNumber(std::string_view text) { return number<uint64_t>(text, 16); }

/// Removes and returns a word that is a hexadecimal number, with or without 0x, and leaves `text` trimmed.
inline std::optional<uint64_t> takeHexWord(std::string_view& text) {
  std::string_view rest = trim(text);
  dropPrefix(rest, "0x");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, 16);
  rest.remove_prefix(end - rest.data());
  if (error != std::errc() || (!rest.empty() && !isBlank(rest.front()))) return std::nullopt;
  text = trim(rest);
  return value;
}

/// Two lower-case digits for each byte.
inline std::string hexOf(std::string_view bytes) {
  std::string digits;
  for (const uint8_t byte : bytes)
    digits.append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
  return digits;
}

/// What is no pair of digits gives a zero.
inline std::string bytesOfHex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2))
    bytes += static_cast<char>(hexNumber(digits.substr(0, 2)).value_or(0));
  return bytes;
}

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A map that is searched with a view.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace heatline::text
