#pragma once

#include "server/views/call_target.h"

namespace heatline {

/// The lines that ended the target's waits, by waiting time. There are none unless waits are shown. A `limit`
/// of 0 gives all.
std::vector<Item> wakerItems(const ViewContext& view, const CallTarget& target, size_t limit);

/// Returns a label such as "blocked 1.20 s in 80 waits · preempted 3 ms in 2 waits", or nothing.
std::string waitKindsLabel(const ViewContext& view, const CallTarget& target);

}  // namespace heatline
