#pragma once

#include <string>
#include <vector>

#include "resolver/resolver.h"
#include "server/model/settings.h"
#include "server/sources/sources.h"

namespace heatline {

/// One line in each binary that has it.
using ProbeBuilds = std::vector<std::pair<const BinaryProbes*, const ProbeLine*>>;

/// A probe-able line of today's text.
struct PlacedProbes {
  std::string path;
  /// From 1.
  uint32_t line = 0;
  ProbeBuilds builds;

  /// "entry" or "2 statements, inline call", with the function.
  std::string label() const;
};

/// By path and line. Left out are lines that were edited since their build, stale functions and files that
/// are not here.
std::vector<PlacedProbes> placeProbes(const std::vector<BinaryProbes>& probes, Sources& sources,
                                      const ViewOptions& options);

/// For ProbeQuery::line: where `today`'s line is in the compiled text or, with `orAbove`, the nearest above
/// it that is there. Without `today`, the text on disk is meant. Any thread may call the result.
std::function<std::optional<uint32_t>(const SourceFile&)> compiledLineOf(TextPointer today, uint32_t line,
                                                                         bool orAbove);

/// "entry" or "2 statements, inline call".
std::string siteKindsLabel(const std::vector<const ProbeSite*>& sites);

}  // namespace heatline
