#pragma once

#include "resolver/library.h"
#include "resolver/resolver.h"

namespace heatline {

/// See Resolver::probes.
std::vector<BinaryProbes> searchProbes(const ProbeQuery& query, const Recording* recording,
                                       const Environment& environment, Library& library);

}  // namespace heatline
