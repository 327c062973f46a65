#pragma once

#include <ostream>

#include "resolver/profile/profile.h"

/// Both writers emit each location's RecordedFrames and no addresses, so the output needs no binaries to be
/// read. A location without frames keeps its cost under the name of its object.
namespace heatline {

/// Writes a gzipped pprof: a column per event, then one of samples. Threads become labels.
void writePprof(const Profile& profile, std::ostream& out);

/// Writes folded stacks. Their numbers are samples if all have one weight, and otherwise weights.
void writeFolded(const Profile& profile, EventId event, std::ostream& out);

}  // namespace heatline
