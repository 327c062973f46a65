#pragma once

#include <string>
#include <vector>

#include "resolver/binary/binary.h"

namespace heatline {

struct FunctionSites {
  /// The functions' own sites, and those of other lines at the same addresses.
  std::vector<dwarf::Site> all;
  /// Those of `all` that are the functions' own.
  std::vector<const dwarf::Site*> own;
};

/// The sites of all copies of the functions that a NamePattern names. The binary has DWARF. This runs `tasks`
/// and waits for them.
FunctionSites sitesOfFunctions(const std::string& name, const Binary& binary, Tasks& tasks);

}  // namespace heatline
