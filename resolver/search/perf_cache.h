#pragma once

#include "resolver/search/finder.h"

namespace heatline {

/// Copies a binary and its debug file into perf's build-id cache, under the path that it was recorded at.
/// Throws Error if that fails.
void keepInPerfCache(const FoundBinary& found, const std::filesystem::path& recordedPath);

}  // namespace heatline
