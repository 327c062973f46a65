#include "resolver/heat/change.h"

#include <algorithm>
#include <cmath>

namespace heatline {

Change changeBetween(const Count& before, const Count& after, double scale) {
  // n samples vary by the root of n. Beside that, caches, clocks and neighbours make whole runs drift.
  constexpr double deviations = 3, drift = 0.1;
  const double old = static_cast<double>(before.weight) * scale, now = static_cast<double>(after.weight);
  const auto variance = [](double weight, int64_t samples) {
    return weight * weight / std::max(1.0, std::abs(static_cast<double>(samples)));
  };
  const double noise = deviations * std::sqrt(variance(old, before.samples) + variance(now, after.samples)) +
                       drift * std::max(std::abs(old), std::abs(now));
  return {now - old, std::abs(now - old) > noise};
}

}  // namespace heatline
