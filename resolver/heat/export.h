#pragma once

#include "resolver/heat/heat.h"

namespace heatline {

/// The samples of `heat` as a profile of one event that names its own lines and inline frames, and so needs
/// no binary. `filter` is the one that `heat` was summed with. `isPlaced` is by a file's index: its lines are
/// then written as Line::placed counts, and a frame on a line without a place keeps only its function.
Profile selfContained(const SymbolizedProfile& symbolized, const Heat& heat, const SampleFilter& filter,
                      const std::vector<bool>& isPlaced);

}  // namespace heatline
