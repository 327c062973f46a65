#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// The snapshot's samples as a profile that names its own lines, and for each file the text that they count
/// in.
Profile exportOf(const Snapshot& snapshot);

}  // namespace heatline
