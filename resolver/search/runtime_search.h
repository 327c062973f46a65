#pragma once

#include "resolver/search/search.h"

namespace heatline::finding {

/// Sets `search.found.runtime` to the file that ran, if it can be found.
void findRuntime(Search& search);

/// Finds the debug file of a module without a build id. That file suffices, as a module needs no segments.
void findDebugOnlyModule(Search& search);

Problem whyNotFound(const WantedBinary& wanted, const Obstacles& obstacles);

}  // namespace heatline::finding
