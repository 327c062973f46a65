#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "resolver/profile/profile.h"

namespace heatline::perf {

/// In optimised code, V8 writes the line and column of an inlined function with the script of the outer one.
/// Unoptimised code inlines nothing, so its tables show which function a position belongs to.
class V8Positions {
public:
  /// A line and a column.
  using Position = std::pair<uint32_t, uint32_t>;

  /// Notes the positions in unoptimised code of `function`.
  void add(const RecordedFrame& function, std::span<const Position> positions);

  /// Returns the function of each position in optimised code of `outer`, or null where that is not sure. All
  /// unoptimised code must have been added.
  std::vector<const RecordedFrame*> ownersOf(const RecordedFrame& outer,
                                             std::span<const Position> positions) const;

private:
  using Functions = std::vector<const RecordedFrame*>;
  const Functions& holdersOf(Position position) const;

  std::set<RecordedFrame> functions_;
  std::map<Position, Functions> byPosition_;
};

}  // namespace heatline::perf
