#pragma once

#include <string>
#include <vector>

#include "resolver/binary/binary.h"

namespace heatline {

struct FunctionSites {
  /// The functions' own sites, and those of other lines at the same addresses.
  std::vector<dwarf::Site> all;
  /// The elements of `all` that belong to the functions themselves.
  std::vector<const dwarf::Site*> own;
};

/// Returns the sites of all copies of the functions that match the NamePattern `name`. The binary must have
/// DWARF. This runs `tasks` and waits for them.
FunctionSites sitesOfFunctions(const std::string& name, const Binary& binary, Tasks& tasks);

}  // namespace heatline
