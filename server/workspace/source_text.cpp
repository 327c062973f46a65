#include "server/workspace/source_text.h"

#include <md5.h>

#include <algorithm>

#include "server/workspace/plain_text.h"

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

uint64_t fingerprintOf(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return std::hash<std::string_view>()(line.substr(0, line.find_last_not_of(" \t") + 1));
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
    if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
    while (!rest.empty()) {
      const size_t end =
          std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; }) -
          rest.begin();
      lines.fingerprints.push_back(fingerprintOf(lines.texts.emplace_back(rest.substr(0, end))));
      rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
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

bool SourceText::isInBlock(uint32_t start, uint32_t number) const {
  for (uint32_t next = start + 1; next <= number; ++next) {
    const auto blanks = indentation(next);
    if (!blanks || blanks > indentation(start)) continue;
    const std::string_view text = line(next).substr(*blanks);
    const bool staysOpen = std::string_view("{)#").find(text.front()) != text.npos || text.ends_with(':');
    if (!staysOpen) return next == number && text.front() == '}';
  }
  return start <= number;
}

}  // namespace heatline
