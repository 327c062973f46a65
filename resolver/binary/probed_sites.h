#pragma once

#include "resolver/binary/binary.h"
#include "resolver/profile/probe_events.h"

namespace heatline {

/// Returns the sites that a probe's name stands for, by address. This runs `tasks` and waits for them.
std::vector<const dwarf::Site*> probedSitesOf(const ProbeName& name, const Binary& binary, Tasks& tasks);

}  // namespace heatline
