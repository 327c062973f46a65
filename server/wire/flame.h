#pragma once

#include <nlohmann/json.hpp>

#include "resolver/heat/flame.h"
#include "server/views/view_context.h"

namespace heatline::wire {

/// Any thread may call this.
std::vector<FlameNode> flameNodesOf(const Snapshot& snapshot, const Comparison* comparison,
                                    Direction direction);

/// Returns the root frame. `addPlace` gives a frame what leads to its source.
nlohmann::json flameJson(const ViewContext& view, const std::vector<FlameNode>& nodes,
                         const std::function<void(nlohmann::json&, const SourceLocation&)>& addPlace);

}  // namespace heatline::wire
