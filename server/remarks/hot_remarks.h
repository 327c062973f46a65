#pragma once

#include <stop_token>
#include <vector>

#include "server/model/snapshot.h"
#include "server/remarks/records.h"

namespace heatline {

struct HotRemark {
  LineId line;
  Remark::Kind kind;
  std::string message;

  auto operator<=>(const HotRemark&) const = default;
};

struct HotRemarks {
  /// Each once, by their line's total. A line's missed optimisations come first.
  std::vector<HotRemark> remarks;
  std::vector<Problem> problems;
};

/// Finds the workspace's optimisation records, and returns their remarks on lines that have samples. It
/// leaves out the records of other builds.
HotRemarks hotRemarksOf(const Snapshot& snapshot, const std::stop_token& stop);

}  // namespace heatline
