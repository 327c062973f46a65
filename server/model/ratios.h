#pragma once

#include <vector>

#include "resolver/profile/profile.h"

namespace heatline {

/// Two events whose quotient means something, such as instructions and cycles.
struct EventRatio {
  EventId part, whole;
  /// Such as "IPC" or "cache misses".
  std::string name;
  bool isPercentage;
};

/// Returns the ratios of which the profile has both events.
std::vector<EventRatio> ratiosOf(const Profile& profile);

}  // namespace heatline
