#pragma once

#include <string>

#include "server/model/snapshot.h"

namespace heatline {

/// Returns the samples that were taken at the resolved instruction. `snapshot` may be null.
Count samplesAt(const ResolvedAddress& resolved, const Snapshot* snapshot);

/// "app+0x1234 in process 12: 3.4% of the samples (120)". Printable.
std::string addressLabel(const ResolvedAddress& resolved, const Snapshot* snapshot);

}  // namespace heatline
