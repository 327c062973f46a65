#pragma once

#include <optional>
#include <string>

#include "resolver/profile/profile.h"

namespace heatline {

/// All samples of each event.
Table<EventId, Count> eventTotals(const Profile& profile);

/// Whether it is a clock or cycles.
bool measuresCpuTime(const Event& event);

/// Returns the event that the profile asks for or, failing that, the one that measures time or has the most
/// samples. The order of the events plays no part, because `perf script` text does not keep it.
EventId defaultEvent(const Profile& profile);

/// Returns the event that `name` stands for, which may lack its modifiers and PMU. An empty name gives the
/// default. Throws Error, naming the choices.
EventId chooseEvent(const Profile& profile, const std::string& name);

/// Returns the event of `other` that counts what `event` counts in `profile`.
std::optional<EventId> matchingEvent(const Profile& profile, EventId event, const Profile& other);

}  // namespace heatline
