#pragma once

#include "server/compare/comparison.h"

namespace heatline {

/// Whether the overall cost rose by more than `percent`, and by more than noise. Throws Error if a fault of
/// either side could hide or feign such a rise.
bool hasRegressed(const Comparison& comparison, double percent);

}  // namespace heatline
