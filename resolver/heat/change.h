#pragma once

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

/// The baseline's weights are multiplied by `scale`, which is 1 unless shares are compared.
Change changeBetween(const Count& before, const Count& after, double scale = 1);

}  // namespace heatline
