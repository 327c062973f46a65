#pragma once

#include "resolver/api/environment.h"
#include "resolver/api/probes.h"
#include "resolver/binary/library.h"
#include "resolver/heat/recording.h"

namespace heatline {

/// See Resolver::probes.
std::vector<BinaryProbes> searchProbes(const ProbeQuery& query, const Recording* recording,
                                       const Environment& environment, Library& library);

}  // namespace heatline
