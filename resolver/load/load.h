#pragma once

#include "resolver/api/environment.h"
#include "resolver/binary/binary_cache.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

std::shared_ptr<const SymbolizedProfile> loadProfiles(const std::vector<std::filesystem::path>& paths,
                                                      bool keepTimes, const Environment& environment,
                                                      BinaryCache& binaryCache);
/// See Resolver::placeAgain.
std::shared_ptr<const SymbolizedProfile> placeSourcesAgain(const SymbolizedProfile& symbolized,
                                                           const Environment& environment,
                                                           BinaryCache& binaryCache);

}  // namespace heatline
