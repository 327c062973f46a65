#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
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

/// A shell command that records `command`, which is shell text itself, into `output`.
std::string recordCommandLine(const std::string& command, const std::filesystem::path& output);

/// Explains why perf will not record for this user, and what to do. Returns nothing if perf should work.
std::optional<std::string> whyPerfIsRefused();

}  // namespace heatline
