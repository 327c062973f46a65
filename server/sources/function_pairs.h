#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/sources/outline.h"

namespace heatline {

/// A text as edit tracking sees it.
struct OutlinedText {
  const Outline& outline;
  /// By line, from the first.
  std::span<const uint64_t> fingerprints;
};

/// For each function of `before`, the index of the same function in `after`, wherever it has moved. A copy of
/// a function is paired with none while the original is still there.
std::vector<std::optional<size_t>> pairFunctions(const OutlinedText& before, const OutlinedText& after);

}  // namespace heatline
