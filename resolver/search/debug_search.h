#pragma once

#include "resolver/search/search.h"

namespace heatline::finding {

/// Both set `search.found.debug` to an image with DWARF, or failing that to one with the only symbol table.
/// The first is for the runtime image that was found; the second needs none.
void findDebug(Search& search);
void findDebugByBuildId(Search& search, const BuildId& id);

/// Sets `search.found.alt` to the dwz file that the debug image refers to.
void findAlt(Search& search);

}  // namespace heatline::finding
