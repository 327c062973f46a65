#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// How often lines ran, from the shown profile or from the file beside it.
struct CountedRuns {
  std::shared_ptr<const Run> source;
  RunCounts counts;
  /// Whether the shown profile did the same work, so that its costs can be divided by these runs.
  bool isOfSameWork = false;
};

/// Returns the place for runs that are to stand beside `profile`.
inline std::filesystem::path runsPathOf(std::filesystem::path profile) { return profile += ".runs"; }

/// Takes away what only the source text shows to be wrong: the turns of a loop on its head, and the values of
/// a local that nothing has set yet.
void dropMisleading(RunCounts& counts);

/// Whether the two have a build of the user's in common. callgrind gives no build ids, so a file that is
/// older than both counts too.
bool shareBuild(const Run& one, const Run& other);

}  // namespace heatline
