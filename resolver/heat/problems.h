#pragma once

#include <vector>

#include "resolver/heat/heat.h"

namespace heatline {

/// Returns the problems that make these sums incomplete, each with its share of the samples. The recording's
/// own come first, then the largest. Objects with the same cause and remedy share one entry.
std::vector<Problem> problemsOf(const SymbolizedProfile& symbolized, const Heat& heat);

/// The problem of a filter that lets no sample through. Its remedy lists what the filter could choose.
Problem emptyFilterProblem(const Profile& profile, EventId event, const SampleFilter& filter);

}  // namespace heatline
