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

/// Where binaries and sources are looked for. `search.workspace` holds the workspace's folders, as real
/// paths.
struct PathConfig {
  SearchPaths search;
  SourceMap sourceMap;
  /// Whether old source texts are looked for in the cache, and stored there.
  bool useCache = true;
  bool operator==(const PathConfig&) const = default;
};

/// For one job.
Environment environmentFor(const PathConfig& pathConfig, SourceHistory& history, const Job& job);

/// Throws Error unless the seconds make a range. Nothing if neither is given.
std::optional<TimeRange> timeRangeOf(std::optional<double> from, std::optional<double> to);

/// What is summed. A change needs a new snapshot.
struct Selection {
  std::vector<std::filesystem::path> profiles;
  /// Files, which are averaged, or the run before this one.
  std::vector<std::filesystem::path> baselines;
  bool baselineIsPrevious = false;
  /// In percent; otherwise it is measured.
  std::optional<double> drift;
  std::string event;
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

/// How the sums are shown. A change needs only new labels.
struct ViewOptions {
  bool enabled = true;
  bool probes = false;
  Metric metric = Metric::Total;
  bool relativeToFunction = false;
  bool compareShares = false;
  double minPercent = 0.5;
  bool showStale = false;
  bool diagnostics = false;
  bool operator==(const ViewOptions&) const = default;
};

}  // namespace heatline
