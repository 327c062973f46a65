#pragma once

#include "resolver/search/finder.h"

namespace heatline {

/// Copies a binary and its debug file into perf's build-id cache, under the path that it was recorded at.
/// `splitFiles` are put beside it, under their keys. Throws Error if that fails.
void keepInPerfCache(const FoundBinary& found, const std::filesystem::path& recordedPath,
                     const std::map<std::string, std::filesystem::path>& splitFiles);

}  // namespace heatline
