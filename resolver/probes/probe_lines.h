#pragma once

#include <span>

#include "resolver/api/probes.h"
#include "resolver/binary/binary.h"

namespace heatline {

/// A site, and the index of its file in BinaryProbes::files.
struct ChosenSite {
  const dwarf::Site* site;
  size_t file;
  /// See Line::placed.
  uint32_t placed;
};

/// Groups the `chosen` sites by line and describes each site. `all` must contain every site at their
/// addresses. This runs `tasks` and waits for them.
std::vector<ProbeLine> probeLinesOf(std::vector<ChosenSite> chosen, std::span<const dwarf::Site> all,
                                    const Binary& binary, bool withVariables, Tasks& tasks);

/// Returns the owner's name with its parameters, even without a mangled name. No task may be running.
std::string signatureOf(const dwarf::Site& site, const Binary& binary);

}  // namespace heatline
