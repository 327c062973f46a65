#pragma once

#include "resolver/api/environment.h"
#include "resolver/api/probes.h"
#include "resolver/binary/binary_cache.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// See Resolver::probes.
std::vector<BinaryProbes> searchProbes(const ProbeQuery& query, const SymbolizedProfile* symbolized,
                                       const Environment& environment, BinaryCache& binaryCache);

}  // namespace heatline
