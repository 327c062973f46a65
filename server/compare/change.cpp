#include "server/compare/change.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace heatline {

namespace {

constexpr double deviations = 3;

/// The standard deviation of a sample count is its square root.
double samplingVariance(double weight, double samples) {
  return weight * weight / std::max(1.0, std::abs(samples));
}

struct Spread {
  double mean = 0, squaredDeviations = 0;
  double samples = 0;

  explicit Spread(std::span<const RunCost> runs) {
    for (const RunCost& run : runs) {
      mean += run.weight / static_cast<double>(runs.size());
      samples += static_cast<double>(run.samples);
    }
    for (const RunCost& run : runs) squaredDeviations += (run.weight - mean) * (run.weight - mean);
  }
};

/// The 99% bound of Student's t, two-sided, and never less than `deviations`.
double studentBound(size_t degreesOfFreedom) {
  constexpr std::array bounds{63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36, 3.25, 3.17, 3.11, 3.05};
  return degreesOfFreedom <= bounds.size() ? bounds[degreesOfFreedom - 1] : deviations;
}

}  // namespace

double partBeyondNoise(const Count& before, const Count& after, double scale) {
  const double old = static_cast<double>(before.weight) * scale, now = static_cast<double>(after.weight);
  const double noise = deviations * std::sqrt(samplingVariance(old, static_cast<double>(before.samples)) +
                                              samplingVariance(now, static_cast<double>(after.samples)));
  return old == now ? -1 : (std::abs(now - old) - noise) / std::max(std::abs(old), std::abs(now));
}

Change changeBetween(const Count& before, const Count& after, double scale, double drift) {
  return {static_cast<double>(after.weight) - static_cast<double>(before.weight) * scale,
          partBeyondNoise(before, after, scale) > drift};
}

Change changeAmongRuns(std::span<const RunCost> before, std::span<const RunCost> after) {
  const Spread old(before), now(after);
  const size_t freedom = before.size() + after.size() - 2;
  const double variance = (old.squaredDeviations + now.squaredDeviations) / static_cast<double>(freedom);
  const double error =
      std::sqrt(variance / static_cast<double>(before.size()) + variance / static_cast<double>(after.size()));
  // With very few runs Student's bound is so wide that it would hide what two single runs show.
  const double ofSpread =
      std::min(studentBound(freedom) * error,
               deviations * error + leastDrift * std::max(std::abs(old.mean), std::abs(now.mean)));
  const double ofSampling = deviations * std::sqrt(samplingVariance(old.mean, old.samples) +
                                                   samplingVariance(now.mean, now.samples));
  return {now.mean - old.mean, std::abs(now.mean - old.mean) > std::max(ofSpread, ofSampling)};
}

Drift driftAmong(std::vector<double> parts, bool isUnexplained) {
  std::erase_if(parts, [](double part) { return part > mostDrift; });
  if (parts.empty()) return {};
  std::ranges::sort(parts);
  if (isUnexplained && parts.front() <= leastDrift) return {};
  return {std::max(leastDrift, parts[parts.size() / 2]), std::max(leastDrift, parts.back())};
}

}  // namespace heatline
