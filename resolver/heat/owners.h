#pragma once

#include "resolver/heat/heat.h"

namespace heatline {

/// For each line, the function that it belongs to: the outermost one that is written on it, and of a
/// template's instances the hottest.
Table<LineId, FunctionId> ownersOfLines(const SymbolizedProfile& symbolized, const Heat& heat);

}  // namespace heatline
