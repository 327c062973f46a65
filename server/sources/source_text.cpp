#include "server/sources/source_text.h"

#include <md5.h>

#include <algorithm>

#include "resolver/core/words.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

std::string latin1ToUtf8(std::string_view text) {
  std::string result;
  for (const uint8_t byte : text) {
    if (byte >= 0x80) result += static_cast<char>(0xc0 | byte >> 6);
    result += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return result;
}

}  // namespace

const std::string& SourceText::md5() const {
  return md5_.get([&] {
    MD5_CTX state;
    MD5Init(&state);
    MD5Update(&state, reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
    std::string digest(MD5_DIGEST_LENGTH, '\0');
    MD5Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
    return digest;
  });
}

const SourceText::Lines& SourceText::lines() const {
  return lines_.get([&] {
    Lines lines;
    // Editors send UTF-8 whatever the file holds, and take one that is not for Latin-1.
    if (!isUtf8(bytes_)) lines.converted = std::make_unique<std::string>(latin1ToUtf8(bytes_));
    std::string_view rest = lines.converted ? *lines.converted : bytes_;
    text::dropPrefix(rest, text::byteOrderMark);
    lines.texts.reserve(std::count(rest.begin(), rest.end(), '\n') + 1);
    while (!rest.empty()) lines.texts.push_back(text::takeLine(rest));
    lines.fingerprints.reserve(lines.texts.size());
    for (const std::string_view line : lines.texts)
      lines.fingerprints.push_back(std::hash<std::string_view>()(text::trim(line)));
    return lines;
  });
}

std::string_view SourceText::line(uint32_t number) const {
  const std::vector<std::string_view>& texts = lines().texts;
  return number >= 1 && number <= texts.size() ? texts[number - 1] : "";
}

std::optional<size_t> SourceText::indentation(uint32_t number) const {
  const size_t blanks = line(number).find_first_not_of(" \t");
  return blanks != std::string_view::npos ? std::optional(blanks) : std::nullopt;
}

uint32_t SourceText::endOfBlock(uint32_t start) const {
  for (uint32_t next = start + 1; next <= lineCount(); ++next) {
    const auto blanks = indentation(next);
    if (!blanks || blanks > indentation(start)) continue;
    const std::string_view text = line(next).substr(*blanks);
    const bool staysOpen = std::string_view("{)#").find(text.front()) != text.npos || text.ends_with(':');
    if (!staysOpen) return text.front() == '}' ? next : next - 1;
  }
  return static_cast<uint32_t>(lineCount());
}

}  // namespace heatline
