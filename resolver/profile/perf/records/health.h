#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "resolver/profile/profile.h"

namespace heatline::perf {

/// The defects that the reader finds in a recording. problemsOf() turns them into Problems.
struct Health {
  bool unfinished = false;
  bool recordsCut = false;
  bool featuresCut = false;
  bool reachedSizeLimit = false;
  /// Record framing or compression is corrupt, so the remaining records could not be read.
  bool framingLost = false;
  uint64_t damagedRecords = 0;

  /// Since perf 6.1, the same loss is reported by both PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES.
  uint64_t lostRecords = 0;
  uint64_t lostSamples = 0;
  uint64_t throttles = 0;

  /// The waits that were measured, and those with a lost start or end.
  uint64_t waits = 0, brokenWaits = 0;

  /// The total number of samples. The counts below are subsets of it.
  uint64_t samples = 0;

  /// Samples whose stack is deeper than perf's stack copy, and the requested size of that copy.
  uint64_t stacksBeyondCopy = 0;
  uint32_t stackCopySize = 0;
  /// Samples whose unwinding stopped at a frame with no usable unwind rule.
  uint64_t stacksWithoutRule = 0;
  uint64_t stacksOfOtherArchitecture = 0;
  /// Counts, per object, the samples whose frame-pointer chain gives the sampled function no caller.
  std::map<ObjectId, uint64_t> brokenChains;
};

std::vector<Problem> problemsOf(const Health& health, const Profile& profile);

}  // namespace heatline::perf
