#pragma once

#include "resolver/support/files.h"

namespace heatline {

/// When the last of `binaries`, or of the programs, libraries and modules under `roots`, was written or put
/// in place. The epoch if there is none.
FileTime lastBuildTime(std::vector<std::filesystem::path> binaries,
                       std::span<const std::filesystem::path> roots, const std::stop_token& stop);

}  // namespace heatline
