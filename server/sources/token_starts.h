#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace heatline {

/// Where the tokens of a C or C++ text start. None starts in a comment or within a string.
class TokenStarts {
public:
  explicit TokenStarts(std::span<const std::string_view> lines);

  /// Both count from 1, and columns in bytes. False outside the text.
  bool at(uint32_t line, uint32_t column) const {
    return line - 1 < firstColumns_.size() && column - 1 < offsets_[line] - offsets_[line - 1] &&
           starts_[offsets_[line - 1] + column - 1];
  }

  /// The column of the line's first token; 0 if it has none.
  uint32_t firstColumn(uint32_t line) const {
    return line - 1 < firstColumns_.size() ? firstColumns_[line - 1] : 0;
  }

private:
  /// Where each line starts in `starts_`, and then where the last one ends.
  std::vector<uint32_t> offsets_, firstColumns_;
  std::vector<bool> starts_;
};

}  // namespace heatline
