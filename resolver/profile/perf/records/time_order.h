#pragma once

#include <functional>
#include <span>

#include "resolver/profile/perf/records/metadata.h"
#include "resolver/profile/perf/records/record_stream.h"
#include "resolver/profile/read.h"

namespace heatline::perf {

using Deliver = std::function<void(std::span<const Record>)>;

/// Passes the records of all sources to `deliver` in time order, and those without a time immediately. perf
/// writes each CPU's buffer in turn, so in the file a sample may precede the mmap record that it needs. Only
/// the records that may still be out of order are buffered. With `perf record --overwrite`, that is all of
/// them: each buffer runs backwards, and the mappings follow the samples.
void readInTimeOrder(std::span<const RecordSource> sources, const Metadata& metadata, Health& health,
                     const ReadOptions& options, const Deliver& deliver);

}  // namespace heatline::perf
