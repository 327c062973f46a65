#pragma once

#include <span>

#include "resolver/profile/profile.h"

namespace heatline {

/// Several profiles as one, with events matched by name and unit. Throws Error if one shares no event with
/// those before it. Kernel addresses are moved to one KASLR slide; those of another kernel lose their
/// positions, and a problem says so. The duration is the longest.
Profile merge(std::span<const Profile> profiles);

}  // namespace heatline
