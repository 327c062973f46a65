#pragma once

#include "resolver/profile/profile.h"

namespace heatline {

/// On a hybrid processor, perf opens an event once for each kind of core. Appends a derived event for each
/// such set with samples on several kinds, so that all cores are shown at once. Throws Error if its sums
/// would overflow.
void addHybridEvents(Profile& profile);

}  // namespace heatline
