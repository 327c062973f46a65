#pragma once

#include <stop_token>

#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// Obeys a pprof's drop_frames and keep_frames: the cost of a matching function and its callees goes to the
/// line that calls it. This follows symbolization, since the names may have come from the binaries.
void dropFrames(SymbolizedProfile& symbolized, const std::stop_token& stop);

}  // namespace heatline
