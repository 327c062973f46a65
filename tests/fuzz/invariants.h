#pragma once

#include "resolver/profile/profile.h"

namespace heatline::fuzz {

/// What profile.h promises, and the rest of heatline relies on without looking.
void checkModel(const Profile& profile);

/// Merging, and exporting in either format and reading that again, lose no weight.
void checkWeightIsKept(const Profile& profile);

}  // namespace heatline::fuzz
