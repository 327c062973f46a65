#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "resolver/load/recorded_calls.h"

namespace heatline {

/// Rewrites the profile's stacks and tallies: it adds the callers that tail calls and frameless functions
/// hid, and names folded functions by the calls that reached them. Returns the new locations, whose ids
/// follow the profile's own. It changes nothing else in the profile, so other threads may read the rest
/// meanwhile.
std::vector<DerivedLocation> restoreFrames(
    Profile& profile, RecordedCalls& calls,
    const std::function<std::optional<ElfAddress>(LocationId)>& addressOf, unsigned thread,
    const std::stop_token& stop);

/// Gives the frames that all of the location's addresses share. The innermost has no line unless that is
/// shared.
Resolution resolveDerived(const DerivedLocation& location, const Binary& binary, unsigned thread);

}  // namespace heatline
