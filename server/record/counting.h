#pragma once

#include "resolver/api/runs.h"
#include "server/record/account.h"
#include "server/record/recorder.h"

namespace heatline::recording {

/// Places the probes, records their hits with perf, and removes them. Throws Error if there is no result.
void recordProbes(const Request& request, std::span<const PlannedEvent> events,
                  const std::optional<SudoUser>& user);

/// Runs the command under callgrind, and writes the profiles of all its processes as one.
void recordWithCallgrind(const Request& request);

}  // namespace heatline::recording
