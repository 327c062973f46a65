#pragma once

#include <functional>
#include <optional>

#include "server/record/host.h"

namespace heatline::recording {

/// Chooses the event, rate, stacks, buffer and compression, but none that the user's own options choose.
/// `works` tries flags with the system's perf. Whatever it refuses is replaced by the next best or left out.
/// Returns nothing if perf cannot record at all.
std::optional<Words> choosePerfFlags(const Host& host, const Words& perfOptions, bool withWaits,
                                     const std::function<bool(const Words&)>& works);

}  // namespace heatline::recording
