#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/core/lazy.h"

namespace heatline {

/// One version of a source file. It does not change, and any thread may read it.
class SourceText {
public:
  explicit SourceText(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& bytes() const { return bytes_; }
  /// 16 bytes.
  const std::string& md5() const;

  size_t lineCount() const { return lines().texts.size(); }
  /// From 1, in UTF-8 and without its ending. Empty past the end.
  std::string_view line(uint32_t number) const;
  /// The last line of the block that starts on line `start`, as far as indentation tells.
  uint32_t endOfBlock(uint32_t start) const;
  /// For each line from the first, a number that tells its text apart, whatever blanks are around it.
  const std::vector<uint64_t>& fingerprints() const { return lines().fingerprints; }

private:
  struct Lines {
    std::unique_ptr<std::string> converted;
    std::vector<std::string_view> texts;
    std::vector<uint64_t> fingerprints;
  };
  const Lines& lines() const;
  /// The blanks before a line's text; nothing for a blank line.
  std::optional<size_t> indentation(uint32_t number) const;

  std::string bytes_;
  Lazy<std::string> md5_;
  Lazy<Lines> lines_;
};

using TextPointer = std::shared_ptr<const SourceText>;

}  // namespace heatline
