#pragma once

#include <cstdint>

namespace heatline {

/// A number of samples and the sum of their periods. Signed, because pprof deltas are.
struct Count {
  int64_t samples = 0;
  int64_t weight = 0;

  /// Sums within one event of a profile cannot overflow, because ProfileBuilder rejects such a profile.
  Count& operator+=(const Count& other) {
    __builtin_add_overflow(samples, other.samples, &samples);
    __builtin_add_overflow(weight, other.weight, &weight);
    return *this;
  }

  explicit operator bool() const { return samples != 0 || weight != 0; }
  bool operator==(const Count&) const = default;
};

/// Returns the rounded mean per run. A nonzero sum never rounds to zero.
inline Count meanOf(const Count& sum, uint32_t runs) {
  const auto divided = [runs](int64_t value) -> int64_t {
    const int64_t mean = value / runs + value % runs * 2 / runs;
    return mean != 0 || value == 0 ? mean : value < 0 ? -1 : 1;
  };
  return {divided(sum.samples), divided(sum.weight)};
}

/// With fewer samples than this, shares cannot be trusted.
constexpr int enoughSamples = 100;

/// Returns `part` as a fraction of `whole`, by weight.
inline double shareOf(const Count& part, const Count& whole) {
  return whole.weight == 0 ? 0 : static_cast<double>(part.weight) / static_cast<double>(whole.weight);
}

}  // namespace heatline
