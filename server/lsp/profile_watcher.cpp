#include "server/lsp/profile_watcher.h"

#include <unistd.h>

#include <algorithm>

#include "server/watch/profile_files.h"

namespace heatline::lsp {

void ProfileWatcher::restart() {
  found_.clear();
  update_.reset();
  hasPolled_ = false;
}

void ProfileWatcher::noteLoad(const FileStamps& read, bool hasSucceeded) {
  const bool isWatched = read.profiles == profiles();
  if (isWatched) lastRead_ = read;
  if (isWatched || hasSucceeded || update_ == read) update_.reset();
  hasPolled_ |= hasSucceeded;
  isWaiting_ &= !hasSucceeded;
}

ProfileWatcher::FileStamps ProfileWatcher::stampsOf(std::vector<std::filesystem::path> profiles) {
  FileStamps stamps{std::move(profiles)};
  for (const std::filesystem::path& path : stamps.profiles) {
    stamps.identities.push_back(profileIdentity(path));
    if (access(path.c_str(), R_OK) != 0) stamps.areReadable = false;
  }
  return stamps;
}

void ProfileWatcher::poll() {
  if (isPaused_() || std::exchange(isPolling_, true)) return;
  worker_.submit(
      [finder = finder_, named = selection_.profiles, roots = selection_.pathConfig.search.workspace,
       known = update_.value_or(lastRead_)](const std::stop_token&) {
        std::vector<std::filesystem::path> paths = named;
        if (const auto found = named.empty() ? finder->newestIn(roots) : ""; !found.empty()) paths = {found};
        const FileStamps stamps = stampsOf(paths);
        return std::pair(stamps, stamps != known && std::ranges::any_of(paths, isBeingWritten));
      },
      [this, generation = generation_,
       named = selection_.profiles](const std::pair<FileStamps, bool>& result) {
        isPolling_ = false;
        if (generation != generation_ || named != selection_.profiles || isPaused_()) return poll();
        onStamps(result.first, result.second);
      },
      [this](const std::exception_ptr&) { isPolling_ = false; });
}

/// Whether the profile is missing, as between perf's renaming the old file and creating the new one.
bool ProfileWatcher::isGone(const FileStamps& stamps) const {
  if (stamps.profiles.empty()) return true;
  if (stamps.profiles == lastRead_.profiles)
    return std::ranges::count(stamps.identities, std::optional<FileIdentity>()) > 0;
  // While the watched file is missing, an older one in another folder is the newest. That is no update.
  const auto timeOf = [](const FileStamps& seen) {
    return seen.identities.front().value_or(FileIdentity()).modified;
  };
  return selection_.profiles.empty() && !found_.empty() && lastRead_.profiles == found_ &&
         timeOf(stamps) < timeOf(lastRead_);
}

void ProfileWatcher::onStamps(const FileStamps& stamps, bool isBeingWritten) {
  const bool isThere = !isGone(stamps);
  const bool isUpdate = isThere && stamps != update_.value_or(lastRead_);
  if (isThere && selection_.profiles.empty()) found_ = stamps.profiles;
  const bool wasMissing = std::exchange(isMissing_, !isThere);
  if (hasPolled_ && wasMissing == isMissing_ && isUpdate == isWaiting_ && isUpdate == isBeingWritten) return;
  hasPolled_ = true;
  isWaiting_ = isUpdate && isBeingWritten;
  if (isUpdate && !isBeingWritten) update_ = stamps;
  onChange_(isUpdate && !isBeingWritten);
}

}  // namespace heatline::lsp
