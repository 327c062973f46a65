#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "resolver/load/recorded_calls.h"

namespace heatline {

/// The callers that tail calls and frameless functions hid, and the names that folded functions get from the
/// calls that reached them.
struct Restoration {
  /// Their ids follow those of the profile's own locations.
  std::vector<DerivedLocation> derived;

  /// The part of `locations` that takes the place of a stack's innermost location, outermost first.
  struct Replacement {
    StackId stack;
    uint32_t first, count;
  };
  /// In the order of the stacks.
  std::vector<Replacement> replacements;
  std::vector<LocationId> locations;
};

Restoration findRestoration(const Profile& profile, RecordedCalls& calls,
                            const std::function<std::optional<ElfAddress>(LocationId)>& addressOf,
                            unsigned thread, const std::stop_token& stop);

/// Rewrites the profile's stacks and tallies. Other threads may use the rest of the profile meanwhile.
void restoreStacks(Profile& profile, const Restoration& restoration, const std::stop_token& stop);

/// Gives the frames that all of the location's addresses share. The innermost has no line unless that is
/// shared.
Resolution resolveDerived(const DerivedLocation& location, const Binary& binary, unsigned thread);

}  // namespace heatline
