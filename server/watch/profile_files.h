#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <stop_token>
#include <vector>

#include "resolver/support/files.h"

namespace heatline {

/// Looks for the files that perf, samply and heaptrack write by default.
class ProfileFinder {
public:
  /// The newest in one of `roots` or one folder below; empty if there is none.
  std::filesystem::path newestIn(std::span<const std::filesystem::path> roots);

private:
  /// heaptrack's names have a process id, so a folder is listed whenever it has changed.
  struct Listing {
    std::filesystem::file_time_type changed;
    std::vector<std::filesystem::path> profiles;
  };
  const std::vector<std::filesystem::path>& candidatesIn(const std::filesystem::path& folder);

  std::map<std::filesystem::path, Listing> listings_;
};

/// The files under `roots` that are named like profiles, the newest first.
std::vector<std::pair<std::filesystem::path, FileIdentity>> likelyProfiles(
    std::span<const std::filesystem::path> roots, const std::stop_token& stop);

/// Where the run before that in `profile` is kept. perf renames it to FILE.old, and heaptrack gives each run
/// a file of its own.
std::filesystem::path fileOfRunBefore(const std::filesystem::path& profile);

/// Whether a profiler has yet to finish this file.
bool isBeingWritten(const std::filesystem::path& profile);

}  // namespace heatline
