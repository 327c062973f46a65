#pragma once

#include "resolver/binary/mapped_binary.h"

namespace heatline {

/// Several lines may start at one address. Gives each hit of heatline's probes to the line that its event
/// names. This runs `tasks` and waits for them.
void moveHitsToProbedLines(const Profile& profile, const MappedBinaries& binaries, Tasks& tasks,
                           Table<LocationId, Resolution>& resolutions);

}  // namespace heatline
