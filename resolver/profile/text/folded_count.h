#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "resolver/profile/profile.h"

namespace heatline::text {

/// The number of a folded stack, which flame graph tools allow to have decimals. Both parts have its sign.
struct FoldedCount {
  int64_t whole = 0;
  int32_t millionths = 0;

  /// Accepts "12" and "12.25".
  static std::optional<FoldedCount> parse(std::string_view word);
};

/// Adds the fractions, which are indexed like the tallies, to the whole numbers that the tallies have so far.
/// The weights then count millionths, unless they are too large for that.
void addFractions(Profile& profile, const std::vector<int64_t>& millionths);

}  // namespace heatline::text
