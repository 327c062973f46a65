#pragma once

#include <span>

#include "resolver/profile/profile.h"

namespace heatline {

/// Merges profiles, matching events by name and unit. Throws Error if a profile shares no event with those
/// before it. Kernel addresses are rebased to one KASLR slide. Addresses from a different kernel lose their
/// positions, which is reported as a problem. The result has the longest of the durations.
Profile merge(std::span<const Profile> profiles);

}  // namespace heatline
