#pragma once

#include "resolver/api/environment.h"
#include "server/sources/source_history.h"
#include "server/sources/source_locator.h"

namespace heatline {

/// The resolver's way to the source files, for one job.
SourceCallbacks sourceCallbacks(const std::shared_ptr<SourceLocator>& locator, SourceHistory& history);

}  // namespace heatline
