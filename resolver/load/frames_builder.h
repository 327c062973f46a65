#pragma once

#include "resolver/api/environment.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/heat/symbolized_profile.h"
#include "resolver/load/resolutions.h"

namespace heatline {

/// Fills a profile's frames, and the problems of its objects, from the resolution of each location. Files,
/// lines and functions get their ids in the order of the locations, whichever thread resolved them. This
/// takes the frames out of `resolutions`, and runs `tasks` and waits for them.
void fillFrames(SymbolizedProfile& symbolized, Resolutions& resolutions, const Environment& environment,
                Tasks& tasks);

}  // namespace heatline
