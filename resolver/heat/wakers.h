#pragma once

#include "resolver/heat/calls.h"

namespace heatline {

/// Visits the waits of `heat` whose stacks have one of the `wanted` frames.
void forEachWaitOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                   const std::function<void(const Tally&)>& visit);

/// Returns the lines that ended the waits of the `wanted` frames, by waiting time. Each waking stack counts
/// for its innermost frame in the workspace or, without one, for its innermost frame with a line.
std::vector<Call> wakersOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted);

}  // namespace heatline
