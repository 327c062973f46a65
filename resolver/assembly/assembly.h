#pragma once

#include "resolver/api/assembly.h"
#include "resolver/api/environment.h"
#include "resolver/binary/binary_cache.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// See Resolver::assembly.
std::vector<Assembly> assemblyOf(const AssemblyQuery& query, const SymbolizedProfile& symbolized,
                                 const Environment& environment, BinaryCache& binaryCache);

}  // namespace heatline
