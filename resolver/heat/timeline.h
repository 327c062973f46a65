#pragma once

#include "resolver/heat/heat.h"

namespace heatline {

/// One thread's weights in equal slices of time. A wait is spread over the slices that it lasted.
struct ThreadActivity {
  /// The last of the thread's names.
  ThreadId thread{};
  std::vector<int64_t> weights;
  int64_t sum = 0;
};

/// Returns the threads with samples in `span`, by pid and tid. The filter's own time range plays no part.
std::vector<ThreadActivity> activityOf(const SymbolizedProfile& symbolized, EventId event,
                                       const SampleFilter& filter, const TimeRange& span, size_t slices);

}  // namespace heatline
