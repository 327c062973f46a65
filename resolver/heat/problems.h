#pragma once

#include <vector>

#include "resolver/heat/heat.h"

namespace heatline {

/// All that is partial about these sums, each with its share of the samples: the recording's own problems,
/// then the largest first. Objects with the same trouble and remedy share one entry.
std::vector<Problem> problemsOf(const SymbolizedProfile& symbolized, const Heat& heat);

}  // namespace heatline
