#include "server/watch/profile_files.h"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <csignal>

#include "resolver/profile/perf/reader.h"
#include "resolver/profile/read.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

namespace fs = std::filesystem;
constexpr int entryLimit = 2'000;

/// Probes with a read lease, which the kernel grants only if nobody has the file open for writing. Returns
/// nothing where leases are unavailable, as on another user's file or a network file system.
std::optional<bool> hasWriter(const std::filesystem::path& path) try {
  const Descriptor file = openRegularFile(path);
  // A writer that opens the file during the lease raises a signal. SIGIO is fatal, but SIGURG is ignored.
  fcntl(file.get(), F_SETSIG, SIGURG);
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) return false;
  return errno == EAGAIN ? std::optional(true) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

const std::vector<fs::path>& ProfileFinder::candidatesIn(const fs::path& folder) {
  std::error_code error;
  const fs::file_time_type changed = last_write_time(folder, error);
  Listing& listing = listings_[folder];
  // Two changes within a tick of the file system's clock have one time.
  if (!error && changed == listing.changed &&
      std::chrono::abs(fs::file_time_type::clock::now() - changed) > std::chrono::seconds(2))
    return listing.profiles;
  listing = {changed, {folder / "perf.data"}};
  int seen = 0;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end && ++seen < entryLimit;
       entry.increment(error))
    for (const char* pattern : {"profile.json.gz", "heaptrack.*[0-9].zst", "heaptrack.*[0-9].gz"})
      if (fnmatch(pattern, entry->path().filename().c_str(), 0) == 0)
        listing.profiles.push_back(entry->path());
  return listing.profiles;
}

fs::path ProfileFinder::newestIn(std::span<const fs::path> roots) {
  std::pair<FileTime, fs::path> newest{FileTime::min(), {}};
  const auto consider = [&](const fs::path& folder) {
    for (const fs::path& path : candidatesIn(folder))
      if (const auto identity = profileIdentity(path)) newest = std::max(newest, {identity->modified, path});
  };
  for (const fs::path& root : roots) {
    consider(root);
    std::error_code error, ignored;
    int seen = 0;
    for (fs::directory_iterator entry(root, error), end; !error && entry != end && ++seen < entryLimit;
         entry.increment(error))
      if (entry->is_directory(ignored)) consider(entry->path());
  }
  return newest.second;
}

std::vector<std::pair<std::filesystem::path, FileIdentity>> likelyProfiles(
    std::span<const std::filesystem::path> roots, const std::stop_token& stop) {
  std::vector<std::pair<std::filesystem::path, FileIdentity>> found;
  for (std::filesystem::path path : filesUnder(roots, stop)) {
    if (path.filename() == "data" && path.parent_path().extension() == ".data") path = path.parent_path();
    const auto isLike = [name = path.filename()](const char* pattern) {
      return fnmatch(pattern, name.c_str(), 0) == 0;
    };
    if (!isLike("*.opt-record.json.gz") &&
        std::ranges::any_of(
            std::array{"*.data", "perf.data.*", "*.perf", "*.pprof", "*.prof", "*.pb.gz", "*.folded",
                       "*.collapsed", "*.perf-script*", "perf.script", "callgrind.out*", "heaptrack.*.zst",
                       "heaptrack.*.gz", "*profile*.json", "*.json.gz"},
            isLike))
      if (const auto identity = profileIdentity(path)) found.emplace_back(path, *identity);
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& entry) { return entry.second.modified; });
  return found;
}

fs::path fileOfRunBefore(const fs::path& profile) {
  std::pair<FileTime, fs::path> latest{FileTime::min(), profile.native() + ".old"};
  const auto own = identityOf(profile);
  if (!own || !profile.filename().native().starts_with("heaptrack.")) return latest.second;
  // The names are "heaptrack.PROGRAM.PID.zst".
  std::error_code error;
  for (fs::directory_iterator entry(absolute(profile).parent_path(), error), end; !error && entry != end;
       entry.increment(error))
    if (const auto other =
            entry->path().stem().stem() == profile.stem().stem() ? identityOf(entry->path()) : std::nullopt;
        other && other->modified < own->modified)
      latest = std::max(latest, {other->modified, entry->path()});
  return latest.second;
}

bool isBeingWritten(const std::filesystem::path& profile) {
  const auto identity = profileIdentity(profile);
  if (!identity) return false;
  const auto writer = hasWriter(identityOf(profile) ? profile : profile / "data");
  const auto quiet = std::chrono::abs(std::chrono::system_clock::now() - identity->modified);
  if (writer.value_or(false)) return true;
  // A writer on another machine holds no descriptor here, and one that was killed never finishes.
  if (perf::isUnfinished(profile)) return quiet < std::chrono::seconds(writer ? 2 : 10);
  return !writer && quiet < std::chrono::milliseconds(500);
}

}  // namespace heatline
