#pragma once

#include <vector>

#include "resolver/heat/heat.h"

namespace heatline {

/// Returns the problems that make these sums incomplete, each with its share of the samples. The recording's
/// own come first, then the largest. Objects with the same cause and remedy share one entry.
std::vector<Problem> problemsOf(const SymbolizedProfile& symbolized, const Heat& heat);

/// Adds to the error about a function or file without samples that the user's program is rebuilt, missing or
/// without debug information, if it is.
Error withLikelyCause(const Error& error, const SymbolizedProfile& symbolized);

/// The problem of a filter that lets no sample through. Its remedy lists what the filter could choose.
Problem emptyFilterProblem(const Profile& profile, EventId event, const SampleFilter& filter);

}  // namespace heatline
