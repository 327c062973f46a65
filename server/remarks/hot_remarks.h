#pragma once

#include <set>
#include <stop_token>
#include <vector>

#include "server/model/hot_loops.h"
#include "server/remarks/records.h"

namespace heatline {

/// The compiler's remarks on the lines that a run has samples on, and on the heads of its loops.
struct HotRemarks {
  /// A line has each remark once, and its missed optimisations first.
  using OnLine = std::set<std::pair<Remark::Kind, std::string>>;
  /// By the source's path and the compiled line.
  std::map<std::pair<std::string, uint32_t>, OnLine> lines;
  std::vector<Problem> problems;

  const OnLine& on(const std::string& path, uint32_t line) const;
};

/// Finds the workspace's optimisation records and reads them, except for those of other builds. `loops` may
/// be null. The result holds for every snapshot of the run.
HotRemarks hotRemarksOf(const Snapshot& snapshot, const HotLoops* loops, const std::stop_token& stop);

/// "missed", "analysis" or "passed".
const char* nameOf(Remark::Kind kind);

}  // namespace heatline
