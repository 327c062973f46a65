#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "resolver/heat/heat.h"
#include "resolver/resolver.h"
#include "server/sources/source_history.h"
#include "server/sources/source_locator.h"

namespace heatline {

/// The search paths for binaries and sources. `search.workspace` holds real paths.
struct PathConfig {
  SearchPaths search;
  SourceMap sourceMap;
  /// Whether old source texts are looked for in the cache, and stored there.
  bool useCache = true;
  /// See Environment.
  bool asRecorded = false;
  bool operator==(const PathConfig&) const = default;
};

/// Builds the resolver's environment for one job. It must not be reused, since it caches what is on disk.
Environment environmentFor(const PathConfig& pathConfig, SourceHistory& history, const Job& job);

/// Converts seconds to a range, or to nothing if neither is given. Throws Error if they make no range.
std::optional<TimeRange> timeRangeOf(std::optional<double> from, std::optional<double> to);

/// The profiles and samples to sum. Changing the selection requires a new snapshot.
struct Selection {
  std::vector<std::filesystem::path> profiles;
  /// The baseline is the mean of these files or, with `baselineIsPrevious`, the previous run.
  std::vector<std::filesystem::path> baselines;
  bool baselineIsPrevious = false;
  /// The drift between runs, in percent. It is measured if it is not given.
  std::optional<double> drift;
  std::string event;
  /// Events that are shown beside `event`, which ranks.
  std::vector<std::string> moreEvents;
  SampleFilter filter;
  PathConfig pathConfig;
  bool operator==(const Selection&) const = default;
};

/// A metric that users can choose, with its name in JSON and its label in text.
struct ShownMetric {
  Metric metric;
  const char *name, *label;
};
/// In the order of Metric, from the widest to the narrowest.
constexpr std::array<ShownMetric, 3> shownMetrics{{{Metric::Total, "total", "total"},
                                                   {Metric::WithInlined, "withInlined", "with inlined"},
                                                   {Metric::Self, "self", "self"}}};

inline const char* labelOf(Metric metric) {
  return metric == Metric::Own ? "spent" : shownMetrics[static_cast<size_t>(metric)].label;
}

/// Display settings. Changing them requires new labels, but no new snapshot.
struct ViewOptions {
  bool enabled = true;
  bool probes = false;
  Metric metric = Metric::Total;
  bool relativeToFunction = false;
  bool compareShares = false;
  double minPercent = 0.5;
  bool showStale = false;
  bool diagnostics = false;
  bool intelSyntax = false;
  bool operator==(const ViewOptions&) const = default;
};

}  // namespace heatline
