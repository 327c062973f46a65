#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// Whether a recording of runs and a sampled profile show the same work, as far as they can tell. Neither
/// has the program's input, so this compares their builds, their commands and their lengths.
bool didSameWork(const Run& counted, const Run& sampled);

}  // namespace heatline
