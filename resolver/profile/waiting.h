#pragma once

#include "resolver/profile/profile.h"

namespace heatline {

/// The path of the object that stands in for the stack of a wait that has none.
constexpr std::string_view stacklessWaitPath = "[waits without a stack]";

/// Appends the derived event "waiting", the sum of the profile's kinds of wait, if it has any.
void addWaitingEvent(Profile& profile);

/// Returns that event.
std::optional<EventId> waitingEventOf(const Profile& profile);

}  // namespace heatline
