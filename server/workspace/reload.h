#pragma once

#include "server/workspace/snapshot.h"

namespace heatline {

/// What is being shown, and the run that was shown before it.
struct Shown {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Run> previous;
};

struct Reload {
  Selection selection;
  /// Whether the profiles are read again even if what is shown would do.
  bool reread = false;
  /// Whether somebody asked for just this, and wants an Error if part of it cannot be had. Otherwise, as
  /// after a new recording, that part is left out and a problem says so.
  bool strict = true;
};

/// Gets from `shown` to the selection, reading only what it must. Takes out of the selection the process and
/// thread ids that a new recording has made void.
Shown reload(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history, const Job& job);

/// An Error's message as a problem.
Problem failureProblem(const std::string& message);

}  // namespace heatline
