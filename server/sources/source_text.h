#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/support/lazy.h"
#include "server/sources/outline.h"
#include "server/sources/token_starts.h"

namespace heatline {

/// Longer files are not read.
constexpr size_t sourceSizeLimit = size_t{64} << 20;

/// One version of a source file, in whatever encoding it has. It does not change, and any thread may read it.
class SourceText {
public:
  explicit SourceText(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& bytes() const { return bytes_; }
  /// 16 bytes.
  const std::string& md5() const;
  bool isAscii() const;
  bool isUtf8() const;

  size_t lineCount() const { return lines().size(); }
  /// Returns a line, counted from 1, without its line ending. It is empty past the end.
  std::string_view line(uint32_t number) const;
  const Outline& outline() const;
  const TokenStarts& tokens() const;

  /// For each line from the first, a number that tells its text apart, whatever blanks are around it.
  const std::vector<uint64_t>& fingerprints() const;
  /// The same without the characters outside ASCII, so that a line has one number in every encoding.
  const std::vector<uint64_t>& asciiFingerprints() const;

private:
  const std::vector<std::string_view>& lines() const;

  std::string bytes_;
  Lazy<std::string> md5_;
  Lazy<bool> isAscii_, isUtf8_;
  Lazy<std::vector<std::string_view>> lines_;
  Lazy<std::vector<uint64_t>> fingerprints_, asciiFingerprints_;
  Lazy<Outline> outline_;
  Lazy<TokenStarts> tokens_;
};

using TextPointer = std::shared_ptr<const SourceText>;

/// 16 bytes.
std::string md5Of(std::string_view bytes);

}  // namespace heatline
