#pragma once

#include <filesystem>
#include <vector>

#include "resolver/core/search_paths.h"

namespace heatline {

/// Runs `heatline cache --index` on the binaries, in a process that outlives this one and yields to all
/// others. An index is never needed, so this does not fail.
void startIndexer(const std::vector<std::filesystem::path>& binaries, const SearchPaths& search);

}  // namespace heatline
