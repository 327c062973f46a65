#pragma once

#include "resolver/binary/mapped_binary.h"
#include "resolver/load/resolutions.h"

namespace heatline {

/// Several lines may start at one address. Gives each hit of heatline's probes to the line that its event
/// names. This runs `tasks` and waits for them.
void moveHitsToProbedLines(const Profile& profile, const MappedBinaries& binaries, Tasks& tasks,
                           Resolutions& resolutions);

}  // namespace heatline
