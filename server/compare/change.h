#pragma once

#include <span>
#include <vector>

#include "resolver/core/count.h"

namespace heatline {

/// How a cost differs from the baseline's.
struct Change {
  /// In weight; negative is cheaper.
  double difference = 0;
  /// Whether it is more than two runs of one program would differ by.
  bool isReal = false;
};

/// "better", "worse" or "same".
inline const char* nameOf(const Change& change) {
  return !change.isReal ? "same" : change.difference < 0 ? "better" : "worse";
}

/// Beside sampling noise, caches, clocks and neighbours make runs drift apart. These are parts of the larger
/// of two costs: what is always allowed for, and what is never put down to the machine.
constexpr double leastDrift = 0.1, mostDrift = 0.5;

/// In both, the baseline's weights are multiplied by `scale`, which is 1 unless shares are compared.
Change changeBetween(const Count& before, const Count& after, double scale = 1, double drift = leastDrift);
/// The part of the larger cost by which the two differ beyond sampling noise; negative within it.
double partBeyondNoise(const Count& before, const Count& after, double scale);

/// The cost of something in one of several runs.
struct RunCost {
  /// Scaled, where shares are compared.
  double weight;
  int64_t samples;
};

/// Compares the means of three or more runs in all. The noise is taken from their spread, and is no less than
/// sampling noise.
Change changeAmongRuns(std::span<const RunCost> before, std::span<const RunCost> after);

/// How far two runs drift apart.
struct Drift {
  /// For code that was edited. An edit can also change the cost of code that it never reaches, and that must
  /// not hide its own gain.
  double usual = leastDrift;
  /// For the rest. Code that waits for memory drifts much further than code that computes.
  double furthest = leastDrift;
};

/// From partBeyondNoise() of the hot lines that no edit reaches.
Drift driftAmong(std::vector<double> parts);

}  // namespace heatline
