#pragma once

#include "resolver/api/environment.h"
#include "server/sources/source_history.h"
#include "server/sources/source_locator.h"

namespace heatline {

/// Returns the callbacks through which the resolver finds and judges source files during one job.
SourceCallbacks sourceCallbacks(const std::shared_ptr<SourceLocator>& locator, SourceHistory& history);

}  // namespace heatline
