#pragma once

#include "resolver/api/environment.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// Fills a profile's frames, and the problems of its objects, from the resolution of each location. Files,
/// lines and functions get their ids in the order of the locations, whichever thread resolved them. This runs
/// `tasks` and waits for them.
void fillFrames(SymbolizedProfile& symbolized, const Table<LocationId, Resolution>& resolutions,
                const Environment& environment, Tasks& tasks);

}  // namespace heatline
