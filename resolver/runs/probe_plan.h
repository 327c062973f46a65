#pragma once

#include "resolver/api/probes.h"
#include "resolver/api/runs.h"
#include "resolver/binary/binary.h"

namespace heatline {

/// Returns the events that count the runs of the lines that a search has found. They fetch the values at a
/// single line, or at the first statement of a function. This runs `tasks` and waits for them.
std::vector<PlannedEvent> planEvents(const BinaryProbes& found, Tasks& tasks);

/// Groups sites by their line, and keeps their order.
using SitesByLine = std::map<std::pair<const CompiledFile*, uint32_t>, std::vector<const dwarf::Site*>>;
SitesByLine sitesByLine(std::span<const dwarf::Site* const> sites);

}  // namespace heatline
