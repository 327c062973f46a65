#include "server/sources/source_text.h"

#include <md5.h>

#include <algorithm>

#include "resolver/support/words.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

/// In Shift JIS, GB 18030 and Big5, the later bytes of a character can look like ASCII digits and letters. So
/// those are dropped too where they follow a byte outside ASCII.
std::string asciiPartOf(std::string_view line) {
  std::string part;
  bool isInCharacter = false;
  for (const char letter : line) {
    const auto byte = static_cast<uint8_t>(letter);
    isInCharacter = byte >= 0x80 || (isInCharacter && (byte >= '@' || text::isDigit(letter)));
    if (!isInCharacter) part += letter;
  }
  return part;
}

uint64_t fingerprintOf(std::string_view line) { return std::hash<std::string_view>()(text::trim(line)); }

}  // namespace

std::string md5Of(std::string_view bytes) {
  MD5_CTX state;
  MD5Init(&state);
  MD5Update(&state, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  std::string digest(MD5_DIGEST_LENGTH, '\0');
  MD5Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
  return digest;
}

const std::string& SourceText::md5() const {
  return md5_.get([&] { return md5Of(bytes_); });
}

bool SourceText::isAscii() const {
  return isAscii_.get([&] { return std::ranges::all_of(bytes_, [](uint8_t byte) { return byte < 0x80; }); });
}

bool SourceText::isUtf8() const {
  return isUtf8_.get([&] { return heatline::isUtf8(bytes_); });
}

const std::vector<std::string_view>& SourceText::lines() const {
  return lines_.get([&] {
    std::string_view rest = bytes_;
    text::dropPrefix(rest, text::byteOrderMark);
    std::vector<std::string_view> lines;
    lines.reserve(std::count(rest.begin(), rest.end(), '\n') + 1);
    while (!rest.empty()) lines.push_back(text::takeLine(rest));
    return lines;
  });
}

std::string_view SourceText::line(uint32_t number) const {
  return number >= 1 && number <= lineCount() ? lines()[number - 1] : "";
}

const Outline& SourceText::outline() const {
  return outline_.get([&] { return Outline(lines()); });
}

const TokenStarts& SourceText::tokens() const {
  return tokens_.get([&] { return TokenStarts(lines()); });
}

const std::vector<uint64_t>& SourceText::fingerprints() const {
  return fingerprints_.get([&] {
    std::vector<uint64_t> fingerprints(lineCount());
    std::ranges::transform(lines(), fingerprints.begin(), fingerprintOf);
    return fingerprints;
  });
}

const std::vector<uint64_t>& SourceText::asciiFingerprints() const {
  return asciiFingerprints_.get([&] {
    std::vector<uint64_t> fingerprints(lineCount());
    std::ranges::transform(lines(), fingerprints.begin(),
                           [](std::string_view line) { return fingerprintOf(asciiPartOf(line)); });
    return fingerprints;
  });
}

}  // namespace heatline
