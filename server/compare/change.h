#pragma once

#include <span>
#include <vector>

#include "resolver/core/count.h"

namespace heatline {

/// How a cost differs from the baseline's.
struct Change {
  /// The difference in weight. It is negative if the cost fell.
  double difference = 0;
  /// Whether it is more than two runs of one program would differ by.
  bool isReal = false;
};

/// "better", "worse" or "same".
inline const char* nameOf(const Change& change) {
  return !change.isReal ? "same" : change.difference < 0 ? "better" : "worse";
}

/// Caches, clocks and other processes make runs drift apart beyond sampling noise. These are the least and
/// the most drift that is allowed for, as fractions of the larger of two costs.
constexpr double leastDrift = 0.1, mostDrift = 0.5;

/// The next two multiply the baseline's weights by `scale`, which is 1 unless shares are compared.
Change changeBetween(const Count& before, const Count& after, double scale = 1, double drift = leastDrift);
/// The part of the larger cost by which the two differ beyond sampling noise; negative within it.
double partBeyondNoise(const Count& before, const Count& after, double scale);

/// The cost of something in one of several runs.
struct RunCost {
  /// The weight is scaled if shares are compared.
  double weight;
  int64_t samples;
};

/// Compares the means of three or more runs in all. The noise is taken from their spread, and is no less than
/// sampling noise.
Change changeAmongRuns(std::span<const RunCost> before, std::span<const RunCost> after);

/// How far two runs drift apart.
struct Drift {
  /// The drift allowed for edited code. It is the lower one, so that an edit's side effects on other code do
  /// not hide the edit's own gain.
  double usual = leastDrift;
  /// The drift allowed for other code. Code that waits for memory drifts further than code that computes.
  double furthest = leastDrift;
};

/// Estimates the drift from partBeyondNoise() of the hot lines that no edit reaches. With `isUnexplained`,
/// the whole has changed although nothing was edited. If a line has stayed as it was, the others are the
/// explanation.
Drift driftAmong(std::vector<double> parts, bool isUnexplained = false);

}  // namespace heatline
