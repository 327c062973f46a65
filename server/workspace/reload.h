#pragma once

#include "resolver/support/error.h"
#include "server/compare/comparison.h"

namespace heatline {

/// What is being shown.
struct Shown {
  std::shared_ptr<const Snapshot> snapshot;
  /// Null without a baseline.
  std::shared_ptr<const Comparison> comparison;
  /// The recording of the same files before this one.
  std::shared_ptr<const Run> previous;
};

/// The parts of a selection that somebody asked for just now, and wants an Error for if they cannot be had.
/// Any other, as after a new recording, is left out and a problem says so.
struct RequiredParts {
  bool event = true, filter = true, baseline = true;
  static RequiredParts nothing() { return {false, false, false}; }
};

struct Reload {
  Selection selection;
  /// Whether the profiles are read again even if what is shown would do.
  bool reread = false;
  RequiredParts required;
  /// Whether a time range may be applied to what is read, now or later.
  bool keepTimes = true;
  /// Whether a source file has appeared or changed that may give lines a place.
  bool placeAgain = false;
};

/// Gets from `shown` to the selection, reading only what it must. Takes out of the selection the process and
/// thread ids that a new recording has made void.
Shown reload(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history, const Job& job);

Error noProfileError();

/// The cause and the remedy of a failed load, as a problem.
Problem failureProblem(const std::exception& error);

}  // namespace heatline
