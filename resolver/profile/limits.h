#pragma once

#include <cstddef>

#include "resolver/core/count.h"
#include "resolver/support/error.h"

/// A profile that exceeds these limits is rejected. Each can be reached in 4 GB of memory. They are listed in
/// docs/formats.md.
namespace heatline::limits {

constexpr size_t stackDepth = 65'536;
constexpr size_t events = 16'384;
constexpr size_t threads = 1'000'000;
constexpr size_t objects = 200'000;
constexpr size_t locations = 5'000'000;
/// Frames that the profile names itself.
constexpr size_t namedFrames = 2'000'000;
constexpr size_t stacks = 20'000'000;
constexpr size_t tallies = 10'000'000;

/// Bytes of a file that is held whole: a pprof message, a gperftools profile, a gzipped perf.data.
constexpr size_t wholeFile = size_t{1} << 30;
constexpr size_t jsonFile = size_t{256} << 20, jsonDepth = 32;
/// A number in an array takes 16 bytes, and any other value of JSON about a hundred.
constexpr size_t jsonNumbers = 40'000'000, jsonOthers = 5'000'000;
/// Strings, locations, stack nodes or kinds of allocation.
constexpr size_t heaptrackRows = 5'000'000;
/// Strings, functions or locations in a pprof message.
constexpr size_t pprofRows = 5'000'000;
/// The total bytes of names in a pprof's frames. A short message can use one long name many times.
constexpr size_t pprofNames = size_t{1} << 30;
constexpr size_t lineLength = size_t{16} << 20;
/// Unpacked output may be at most `freeInflation` bytes plus `inflationRatio` times the compressed size.
constexpr size_t freeInflation = size_t{8} << 20;
constexpr size_t inflationRatio = 500, heaptrackInflationRatio = 20'000;
constexpr size_t gzipLayers = 4;

/// Readers call this while they collect frames, so that a huge stack cannot exhaust memory.
inline void checkStackDepth(size_t frames) {
  if (frames > stackDepth)
    throw Error("the profile has more than {} frames in one stack, which is the limit", stackDepth);
}

[[noreturn]] inline void refuseOverflow() {
  throw Error("its counts add up to more than {}, which is the limit", INT64_MAX);
}

/// Adds the absolute values of `count` to `sum`. Throws Error on overflow.
inline void addMagnitude(Count& sum, const Count& count) {
  const auto add = [](int64_t& total, int64_t value) {
    if (value < 0 ? __builtin_sub_overflow(total, value, &total)
                  : __builtin_add_overflow(total, value, &total))
      refuseOverflow();
  };
  add(sum.samples, count.samples);
  add(sum.weight, count.weight);
}

/// Returns samples * period. Throws Error on overflow.
template <class Samples, class Period>
int64_t checkedWeight(Samples samples, Period period) {
  int64_t weight = 0;
  if (__builtin_mul_overflow(samples, period, &weight)) refuseOverflow();
  return weight;
}

}  // namespace heatline::limits
