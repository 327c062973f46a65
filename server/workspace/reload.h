#pragma once

#include "resolver/support/error.h"
#include "server/compare/comparison.h"
#include "server/model/counted_runs.h"
#include "server/remarks/hot_remarks.h"

namespace heatline {

/// What is being shown.
struct Shown {
  std::shared_ptr<const Snapshot> snapshot;
  /// Null without a baseline.
  std::shared_ptr<const Comparison> comparison;
  /// The recording of the same files before this one.
  std::shared_ptr<const Run> previous;
  /// Null if no runs were counted.
  std::shared_ptr<const CountedRuns> runs;
  /// The identity of the file of runs beside the profile, when it was last looked at.
  std::optional<FileIdentity> runsFile;
  /// These two are found after the snapshot is first shown, and are null until then.
  std::shared_ptr<const HotLoops> loops;
  std::shared_ptr<const HotRemarks> remarks;
};

/// The parts of a selection that the user has just asked for. If one of them fails, the reload throws Error.
/// Any other part that fails is left out and reported as a problem.
struct RequiredParts {
  bool event = true, filter = true, baseline = true;
  static RequiredParts nothing() { return {false, false, false}; }
};

struct Reload {
  Selection selection;
  /// Whether to read the profiles again even if they are already loaded.
  bool reread = false;
  RequiredParts required;
  /// Whether a time range may be applied to what is read, now or later.
  bool keepTimes = true;
  /// Whether to place the lines again, because a source file has appeared or changed.
  bool placeAgain = false;
  /// Whether waiting time is shown beside the default event, if no event is chosen.
  bool showsWaits = true;
  bool countsRuns = true;
};

/// Returns what to show for the request, and reuses as much of `shown` as it can. After a new recording, it
/// removes the process and thread ids from the request's filter.
Shown reload(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history, const Job& job);

Error noProfileError();

/// The cause and the remedy of a failed load, as a problem.
Problem failureProblem(const std::exception& error);

}  // namespace heatline
