#include "resolver/heat/change.h"

#include <algorithm>
#include <cmath>

namespace heatline {

double partBeyondNoise(const Count& before, const Count& after, double scale) {
  constexpr double deviations = 3;
  const double old = static_cast<double>(before.weight) * scale, now = static_cast<double>(after.weight);
  // n samples vary by the root of n.
  const auto variance = [](double weight, int64_t samples) {
    return weight * weight / std::max(1.0, std::abs(static_cast<double>(samples)));
  };
  const double noise = deviations * std::sqrt(variance(old, before.samples) + variance(now, after.samples));
  return old == now ? -1 : (std::abs(now - old) - noise) / std::max(std::abs(old), std::abs(now));
}

Change changeBetween(const Count& before, const Count& after, double scale, double drift) {
  return {static_cast<double>(after.weight) - static_cast<double>(before.weight) * scale,
          partBeyondNoise(before, after, scale) > drift};
}

Drift driftAmong(std::vector<double> parts) {
  std::erase_if(parts, [](double part) { return part > mostDrift; });
  if (parts.empty()) return {};
  std::ranges::sort(parts);
  return {std::max(leastDrift, parts[parts.size() / 2]), std::max(leastDrift, parts.back())};
}

}  // namespace heatline
