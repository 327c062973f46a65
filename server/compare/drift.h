#pragma once

#include "resolver/heat/reach.h"
#include "server/compare/line_matcher.h"

/// The code that no edit reaches shows how far two runs drift apart by themselves.
namespace heatline {

/// In the baseline's terms. It is everything if the program changed and no sampled function did, as after
/// a change of a flag or a constant.
EditReach reachOfEdits(const Snapshot& now, const Recording& old, const Heat& oldHeat, LineMatcher& matcher);

/// Gives the snapshot's baseline its drifts: the `given` percent, or what the untouched rows show. Returns a
/// problem if that hides more changes than usual.
std::optional<Problem> settleDrift(Snapshot& snapshot, std::optional<double> given);

}  // namespace heatline
