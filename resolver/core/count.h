#pragma once

#include <cstdint>

namespace heatline {

/// A number of samples and the sum of their periods. Signed, because pprof deltas are.
struct Count {
  int64_t samples = 0;
  int64_t weight = 0;

  /// It cannot overflow within one event of a profile, because ProfileBuilder refuses such a profile.
  Count& operator+=(const Count& other) {
    __builtin_add_overflow(samples, other.samples, &samples);
    __builtin_add_overflow(weight, other.weight, &weight);
    return *this;
  }

  explicit operator bool() const { return samples != 0 || weight != 0; }
  bool operator==(const Count&) const = default;
};

/// Rounded, and zero only if the sum is.
inline Count meanOf(const Count& sum, uint32_t runs) {
  const auto divided = [runs](int64_t value) -> int64_t {
    const int64_t mean = value / runs + value % runs * 2 / runs;
    return mean != 0 || value == 0 ? mean : value < 0 ? -1 : 1;
  };
  return {divided(sum.samples), divided(sum.weight)};
}

/// With fewer samples than this, shares cannot be trusted.
constexpr int enoughSamples = 100;

/// The part of `whole` that `part` is, by weight, from 0 to 1.
inline double shareOf(const Count& part, const Count& whole) {
  return whole.weight == 0 ? 0 : static_cast<double>(part.weight) / static_cast<double>(whole.weight);
}

}  // namespace heatline
