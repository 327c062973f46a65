#pragma once

#include "server/compare/comparison.h"

namespace heatline {

/// A change that is more than noise, on a line or in a function.
struct RankedChange {
  Change change;
  /// These are null unless the change is on a line. They point into the comparison.
  const FileStats* file = nullptr;
  const LineStats* row = nullptr;
  Comparison::FunctionPair function{noId<FunctionId>, noId<FunctionId>};
  /// The metric that has changed.
  Metric metric{};
};

/// Each list has the largest change first, and at most `limit` entries unless that is 0.
struct RankedChanges {
  std::vector<RankedChange> gains, losses;
};

/// The user's lines, and for each function what it is charged on no line that both runs have.
RankedChanges changedLines(const Comparison& comparison, const ViewOptions& options, size_t limit);
RankedChanges changedFunctions(const Comparison& comparison, const ViewOptions& options, size_t limit);

/// The function in the profile or, if it is not there, in the baseline. Null for a line of no function.
std::pair<const Frames*, const Function*> functionOf(const Comparison::FunctionPair& function,
                                                     const Comparison& comparison);

}  // namespace heatline
