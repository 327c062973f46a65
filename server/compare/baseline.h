#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// Adds a baseline. `drift` is in percent, and is otherwise measured. Throws Error, and changes nothing, if
/// the two cannot be compared.
void compareWith(Snapshot& snapshot, std::shared_ptr<const Run> baseline, std::optional<double> drift,
                 Resolver& resolver, SourceHistory& history);

}  // namespace heatline
