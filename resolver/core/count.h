#pragma once

#include <cstdint>

namespace heatline {

/// A number of samples and the sum of their periods. Signed, because pprof deltas are.
struct Count {
  int64_t samples = 0;
  int64_t weight = 0;

  /// Wraps around, since a damaged profile can hold any number.
  Count& operator+=(const Count& other) {
    __builtin_add_overflow(samples, other.samples, &samples);
    __builtin_add_overflow(weight, other.weight, &weight);
    return *this;
  }

  explicit operator bool() const { return samples != 0 || weight != 0; }
  bool operator==(const Count&) const = default;
};

/// The part of `whole` that `part` is, by weight, from 0 to 1.
inline double shareOf(const Count& part, const Count& whole) {
  return whole.weight == 0 ? 0 : static_cast<double>(part.weight) / static_cast<double>(whole.weight);
}

}  // namespace heatline
