#pragma once

#include <string>
#include <vector>

#include "resolver/resolver.h"
#include "server/model/settings.h"
#include "server/sources/document_store.h"

namespace heatline {

/// The same source line in each binary that has code for it.
using ProbeBuilds = std::vector<std::pair<const BinaryProbes*, const ProbeLine*>>;

/// A line of the current source text on which a probe can be placed.
struct PlacedProbes {
  std::string path;
  /// Lines are numbered from 1.
  uint32_t line = 0;
  ProbeBuilds builds;

  /// Returns a label such as "entry in main" or "2 statements, inline call in parse".
  std::string label() const;
};

/// Returns the probe lines sorted by path and line. It omits lines that were edited since their build, stale
/// functions, and files that are not on this machine.
std::vector<PlacedProbes> placeProbes(const std::vector<BinaryProbes>& probes, DocumentStore& documents,
                                      const ViewOptions& options, std::optional<uint32_t> onlyLine = {});

/// Returns a thread-safe callback for ProbeQuery::line that maps `line` of `today` to the compiled text. With
/// `orAbove`, it falls back to the nearest line above that maps. A null `today` means the text on disk.
std::function<std::optional<uint32_t>(const SourceFile&)> compiledLineOf(TextPointer today, uint32_t line,
                                                                         bool orAbove);

/// Returns a label such as "entry" or "2 statements, inline call".
std::string siteKindsLabel(const std::vector<const ProbeSite*>& sites);

}  // namespace heatline
