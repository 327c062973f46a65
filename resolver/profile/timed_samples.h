#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heatline {

/// Nanoseconds since the profile's first sample; `from` is in the range and `to` is not.
struct TimeRange {
  uint64_t from = 0;
  uint64_t to = UINT64_MAX;

  bool operator==(const TimeRange&) const = default;
};

/// One sample of a tally.
struct TimedSample {
  /// Nanoseconds since the profile's first sample.
  uint64_t time;
  int64_t weight;
  /// An index into Profile::tallies.
  uint32_t tally;
  /// Whether it lasts for `weight` nanoseconds from `time`.
  bool isWait = false;
};

/// Each sample's time and each wait's length, to the microsecond. A sample is kept as varints: its tally, and
/// how its time and weight differ from those before. That takes about 4 bytes for a clock, and 7 for cycles
/// or waits.
class TimedSamples {
public:
  void add(TimedSample sample);

  /// Visits the samples that lie in `range`, and the parts of waits that do.
  void forEach(const TimeRange& range, const std::function<void(const TimedSample&)>& visit) const;

  size_t bytes() const;

private:
  /// The samples of a block are decoded in order.
  struct Block {
    std::string bytes;
    /// All its samples lie within these times.
    uint64_t first = UINT64_MAX, last = 0;
  };

  std::vector<Block> blocks_;
  /// The last sample of the last block.
  TimedSample previous_{};
};

}  // namespace heatline
