#pragma once

#include <filesystem>
#include <string_view>

#include "resolver/core/build_id.h"
#include "resolver/support/job.h"

namespace heatline {

enum class Artifact { Executable, DebugInfo };

/// Where debuginfod's client would have left the file. Asks no server.
std::filesystem::path debuginfodCachePath(const BuildId& id, Artifact artifact);

/// Fetches the file from the servers in DEBUGINFOD_URLS into that cache. `name` is for the progress report.
/// Gives an empty path when no server has it. Throws Cancelled, and Error when asking failed.
std::filesystem::path downloadFromDebuginfod(const BuildId& id, Artifact artifact, std::string_view name,
                                             const Job& job);

}  // namespace heatline
