#pragma once

#include "server/compare/correspondence.h"
#include "server/compare/reach.h"
#include "server/model/snapshot.h"

namespace heatline {

/// The baseline, summed as `after` is. Throws Error if the two cannot be compared.
Snapshot snapshotAlike(std::shared_ptr<const Run> baseline, const Snapshot& after,
                       const Correspondence& correspondence);

/// In the baseline's terms. It is everything if the program changed and no sampled function did, as after a
/// change of a flag or a constant.
EditReach reachOfEdits(const Snapshot& before, const Snapshot& after, const Correspondence& correspondence);

/// In the profile's terms: all that is on a stack with a binary that the baseline could not read. The
/// baseline's stacks may not have been unwound through it, so all of that would seem to have become slower.
EditReach reachOfUnreadBinaries(const Snapshot& before, const Snapshot& after);

/// Those of the baseline's problems that cost it samples or lines, and that the profile does not share.
std::vector<Problem> skewingProblems(const Snapshot& before, const Snapshot& after);

}  // namespace heatline
