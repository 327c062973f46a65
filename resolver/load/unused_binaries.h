#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "resolver/binary/mapped_binary.h"

namespace heatline {

/// Explains each of the `given` files that is neither the runtime image nor the debug image of an object.
std::map<std::filesystem::path, Problem> unusedBinaries(const std::vector<std::filesystem::path>& given,
                                                        const MappedBinaries& binaries);

}  // namespace heatline
