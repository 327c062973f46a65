#pragma once

#include <filesystem>
#include <string_view>

#include "resolver/core/build_id.h"
#include "resolver/support/job.h"

namespace heatline {

enum class Artifact { Executable, DebugInfo };

/// Returns the file's path in the debuginfod client's cache, without contacting a server.
std::filesystem::path debuginfodCachePath(const BuildId& id, Artifact artifact);

/// Downloads the file from the servers in DEBUGINFOD_URLS into the client's cache. `name` is for the progress
/// report. Returns an empty path if no server has the file. Throws Cancelled, or Error if the request fails.
std::filesystem::path downloadFromDebuginfod(const BuildId& id, Artifact artifact, std::string_view name,
                                             const Job& job);

}  // namespace heatline
