#pragma once

#include "resolver/search/search.h"

namespace heatline::finding {

/// Sets `search.found.runtime` to the file that ran, if it is here.
void findRuntime(Search& search);

/// A module needs no segments, so its debug copy serves alone. This finds that of one without a build id.
void findDebugOnlyModule(Search& search);

Problem whyNotFound(const WantedBinary& wanted, const Obstacles& obstacles);

}  // namespace heatline::finding
