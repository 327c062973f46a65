#pragma once

#include "resolver/support/files.h"

namespace heatline {

/// Returns the latest time at which one of `binaries`, or a program, shared library or kernel module under
/// `roots`, was written or moved into place. Returns the epoch if there is no such file.
FileTime lastBuildTime(std::vector<std::filesystem::path> binaries,
                       std::span<const std::filesystem::path> roots, const std::stop_token& stop);

}  // namespace heatline
