#pragma once

#include "resolver/profile/perf/records/health.h"
#include "resolver/profile/perf/records/metadata.h"

namespace heatline::perf {

/// Returns a problem if the samples show that the recorded program spent most of its run off the CPU. The
/// profile's tallies must still have the events of `metadata`.
std::optional<Problem> mostlyWaitingProblem(const Profile& profile, const Metadata& metadata,
                                            const Health& health);

}  // namespace heatline::perf
