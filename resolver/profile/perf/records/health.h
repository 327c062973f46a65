#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "resolver/profile/profile.h"

namespace heatline::perf {

/// What the parts of the reader notice about a recording on their way.
struct Health {
  bool unfinished = false;
  bool recordsCut = false;
  bool featuresCut = false;
  /// The records' framing or compression broke, so that the rest could not be found.
  bool framingLost = false;
  uint64_t damagedRecords = 0;

  /// Since perf 6.1 one loss is told in both ways.
  uint64_t lostRecords = 0;
  uint64_t lostSamples = 0;
  uint64_t throttles = 0;

  /// The counts below are parts of this one.
  uint64_t samples = 0;

  /// Stacks that go on beyond their copy, and the size that was asked of such copies.
  uint64_t stacksBeyondCopy = 0;
  uint32_t stackCopySize = 0;
  /// Stacks that end at a frame whose caller cannot be told.
  uint64_t stacksWithoutRule = 0;
  uint64_t stacksOfOtherArchitecture = 0;
  /// Frame-pointer chains that give the sampled function no caller, by that function's object.
  std::map<ObjectId, uint64_t> brokenChains;
};

std::vector<Problem> problemsOf(const Health& health, const Profile& profile);

}  // namespace heatline::perf
