#pragma once

#include <optional>
#include <vector>

#include "resolver/heat/walk.h"

namespace heatline {

/// One function on one path of functions.
struct FlameNode {
  /// None at the root.
  FunctionId function = noId<FunctionId>;
  /// Its most expensive line on this path.
  LineId line = noId<LineId>;
  bool inlined = false;
  Count count;
  Count baseline;
  /// Indexes, in the order of their names.
  std::vector<size_t> children;
};

/// The widest nodes of the flame graph, the root first. `Callers` starts from the sampled instructions.
/// With a `baseline`, paths of the same names are counted there too.
std::vector<FlameNode> flameGraph(const Recording& recording, const Heat& heat, Direction direction,
                                  const Recording* baseline, const Heat* baselineHeat);

}  // namespace heatline
