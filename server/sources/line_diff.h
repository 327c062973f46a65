#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace heatline {

struct DiffLine {
  uint64_t fingerprint;
  uint32_t number;
  /// Whether it belongs with the line after it, as the head of a loop does.
  bool opensBlock = false;
};

/// The numbers of the lines that two runs of lines have in common, in order. Where a line could be paired
/// with any of its twins, it stays with its neighbours, and the head of a block with its body.
std::vector<std::pair<uint32_t, uint32_t>> commonLines(std::span<const DiffLine> before,
                                                       std::span<const DiffLine> after);

}  // namespace heatline
