#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// Returns the snapshot's samples as a profile that names its own lines. Each file gets the checksum of the
/// text that its line numbers refer to.
Profile exportOf(const Snapshot& snapshot);

}  // namespace heatline
