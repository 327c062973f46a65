#pragma once

#include "server/compare/correspondence.h"
#include "server/compare/reach.h"
#include "server/model/snapshot.h"

namespace heatline {

/// The baseline, summed as `after` is. Throws Error if the two cannot be compared.
Snapshot snapshotAlike(std::shared_ptr<const Run> baseline, const Snapshot& after,
                       const Correspondence& correspondence);

/// Returns the baseline's lines and functions that edits reach. If the program changed and no sampled
/// function did, as after a change of a flag or a constant, that is all of them.
EditReach reachOfEdits(const Snapshot& before, const Snapshot& after, const Correspondence& correspondence);

/// Returns the profile's code that shares a stack with a binary that the baseline could not read. The
/// baseline's stacks may end in that binary, so this code would seem to have become slower.
EditReach reachOfUnreadBinaries(const Snapshot& before, const Snapshot& after);

/// Those of the baseline's problems that cost it samples or lines, and that the profile does not share.
std::vector<Problem> skewingProblems(const Snapshot& before, const Snapshot& after);

}  // namespace heatline
