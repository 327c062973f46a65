#pragma once

#include <optional>
#include <span>
#include <vector>

#include "resolver/profile/builder.h"

namespace heatline::perf {

/// What one sample record adds to one event.
struct Share {
  EventId event;
  uint64_t weight;
  bool isWait;
};

/// Holds samples back, since a profile takes many at once in half the time. The result is the same.
class SampleBatch {
public:
  explicit SampleBatch(ProfileBuilder& builder) : builder_(builder) {}

  /// `frames` are innermost first.
  void add(std::span<const LocationId> frames, std::span<const Share> shares, ThreadId thread,
           std::optional<uint64_t> time);
  /// Counts the samples that it holds. Returns the stack of the last one, or noId if there is none.
  StackId flush();

private:
  struct Held {
    size_t framesEnd, talliesEnd;
    std::optional<uint64_t> time;
  };

  ProfileBuilder& builder_;
  std::vector<Held> samples_;
  /// These have the parts of all samples, one after another.
  std::vector<LocationId> frames_;
  std::vector<Tally> tallies_;
  std::vector<bool> areWaits_;
  std::vector<StackIndex::Descent> descents_;
};

}  // namespace heatline::perf
