#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace heatline {

/// Bytes outside ASCII count as letters.
constexpr auto isIdentifierLetter = [](char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || static_cast<uint8_t>(letter) >= 0x80;
};

/// The identifier, keyword or number that `text` starts with; empty if there is none.
constexpr std::string_view leadingWord(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, isIdentifierLetter)};
}

constexpr std::string_view trailingWord(std::string_view text) {
  return {std::find_if_not(text.rbegin(), text.rend(), isIdentifierLetter).base(), text.end()};
}

/// All identifiers, keywords and numbers, as parts of `text`.
inline std::vector<std::string_view> wordsIn(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = leadingWord(text);
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  return words;
}

constexpr bool containsWord(std::string_view text, std::string_view word) {
  for (size_t at = 0; !word.empty() && (at = text.find(word, at)) != text.npos; ++at)
    if (trailingWord(text.substr(0, at)).empty() && leadingWord(text.substr(at + word.size())).empty())
      return true;
  return false;
}

/// Whether it is spelled as macros usually are: with two capitals in a row, as in MAX or Py_INCREF.
constexpr bool isSpelledLikeMacro(std::string_view word) {
  const auto isCapital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  return std::ranges::all_of(word, isCapital) ? !word.empty()
                                              : !std::ranges::search_n(word, 2, true, {}, isCapital).empty();
}

}  // namespace heatline
