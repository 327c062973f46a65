#pragma once

#include "resolver/api/environment.h"
#include "resolver/api/runs.h"
#include "resolver/binary/binary_cache.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// See Resolver::runs.
RunCounts runCountsOf(const SymbolizedProfile& symbolized, const Environment& environment,
                      BinaryCache& binaryCache);

}  // namespace heatline
