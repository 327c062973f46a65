#pragma once

#include <vector>

#include "resolver/heat/walk.h"

namespace heatline {

/// One function on one path of functions.
struct FlameNode {
  /// The function is none at the root.
  FunctionId function = noId<FunctionId>;
  /// Its most expensive line on this path.
  LineId line = noId<LineId>;
  bool inlined = false;
  Count count;
  /// In a comparison: its count in each run of the profile, and in each run of the baseline.
  std::vector<Count> runs, baselineRuns;
  /// The indexes of the children, sorted by name.
  std::vector<size_t> children;
};

/// What a flame graph is compared with.
struct FlameBaseline {
  const SymbolizedProfile& symbolized;
  /// The sums over all of the baseline's runs.
  const Heat& heat;
  /// The sums of each run of the profile, and of the baseline.
  std::vector<const Heat*> runs, baselineRuns;
  /// For each of the baseline's functions: the same one in the profile, or none.
  const Table<FunctionId, FunctionId>& functions;
};

/// The widest nodes of the flame graph, the root first. `Callers` starts from the sampled instructions.
/// With a `baseline`, paths of the same functions are counted there too.
std::vector<FlameNode> flameGraph(const SymbolizedProfile& symbolized, const Heat& heat, Direction direction,
                                  const FlameBaseline* baseline = nullptr);

/// Throws Error if the profile has calls in place of stacks.
void requireStacks(const Profile& profile);

}  // namespace heatline
