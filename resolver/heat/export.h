#pragma once

#include "resolver/heat/heat.h"

namespace heatline {

/// The samples of `heat` as a profile of one event that names its own lines and inline frames, and so needs
/// no binary. `filter` is the one that `heat` was summed with.
Profile selfContained(const Recording& recording, const Heat& heat, const SampleFilter& filter);

}  // namespace heatline
