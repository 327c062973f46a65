#include "server/model/settings.h"

#include <cmath>

#include "resolver/support/error.h"
#include "server/sources/source_judge.h"

namespace heatline {

Environment environmentFor(const PathConfig& pathConfig, SourceHistory& history, const Job& job) {
  SearchPaths search = pathConfig.search;
  if (pathConfig.useCache) search.indexFolder = DiskCache().indexFolder();
  const auto locator =
      std::make_shared<SourceLocator>(search.workspace, pathConfig.sourceMap, search.sysroot, job.stop);
  return {search, sourceCallbacks(locator, history), job, pathConfig.asRecorded};
}

std::optional<TimeRange> timeRangeOf(std::optional<double> from, std::optional<double> to) {
  if (!from && !to) return std::nullopt;
  constexpr double longest = 1e9;
  const double start = from.value_or(0), end = to.value_or(longest);
  if (const bool valid = start >= 0 && start < end && end <= longest; !valid)
    throw Error("a time range is in seconds since the first sample, and must end after it starts");
  const auto nanoseconds = [](double seconds) { return static_cast<uint64_t>(std::llround(seconds * 1e9)); };
  return TimeRange{nanoseconds(start), to ? nanoseconds(end) : UINT64_MAX};
}

}  // namespace heatline
