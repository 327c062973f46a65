#pragma once

#include "server/views/view_context.h"

namespace heatline {

/// Returns the shown events' counts side by side, as in "CPU 12.0% · waits 1.20 s · 340 page faults", and
/// their ratios. `countOf` picks a count from an event's sums. Those below the threshold are left out.
std::string eventsLabel(const ViewContext& view, const std::function<Count(const Heat&)>& countOf);

/// Returns one of those counts.
std::string eventCountLabel(const Event& event, const Count& count, const Count& all);

/// Returns a label such as "1.85 IPC" or "3.2% cache misses". It is empty without enough samples of both
/// events.
std::string ratioLabel(const EventRatio& ratio, const Snapshot& snapshot,
                       const std::function<Count(const Heat&)>& countOf);

/// The event that ranks, and then those beside it.
std::vector<EventId> shownEventsOf(const Snapshot& snapshot);

}  // namespace heatline
