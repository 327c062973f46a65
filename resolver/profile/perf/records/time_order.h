#pragma once

#include <functional>
#include <span>

#include "resolver/profile/perf/records/events.h"
#include "resolver/profile/perf/records/record_stream.h"
#include "resolver/profile/read.h"

namespace heatline::perf {

/// Hands the records of all sources to `deliver` in the order of their times; records without one go at
/// once. perf writes each CPU's buffer in turn, so that in the file a sample may precede the map it is in.
/// Only the records that are out of order at any moment are held.
void readInTimeOrder(std::span<const RecordSource> sources, const Events& events, Health& health,
                     const ReadOptions& options, const std::function<void(const Record&)>& deliver);

}  // namespace heatline::perf
