#pragma once

#include <filesystem>
#include <span>
#include <stop_token>
#include <vector>

#include "resolver/support/files.h"

namespace heatline {

/// The newest perf.data in one of `roots` or one folder below; empty if there is none.
std::filesystem::path newestPerfData(std::span<const std::filesystem::path> roots);

/// The files under `roots` that are named like profiles, the newest first.
std::vector<std::pair<std::filesystem::path, FileIdentity>> likelyProfiles(
    std::span<const std::filesystem::path> roots, const std::stop_token& stop);

/// Whether a profiler has yet to finish this file.
bool isBeingWritten(const std::filesystem::path& profile);

}  // namespace heatline
