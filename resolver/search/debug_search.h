#pragma once

#include "resolver/search/search.h"

namespace heatline::finding {

/// Both functions set `search.found.debug` to an image with DWARF or, failing that, to one with a symbol
/// table. findDebug needs a runtime image, and findDebugByBuildId does not.
void findDebug(Search& search);
void findDebugByBuildId(Search& search, const BuildId& id);

/// Sets `search.found.alt` to the dwz file that the debug image refers to.
void findAlt(Search& search);

}  // namespace heatline::finding
