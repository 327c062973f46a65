#pragma once

#include "server/lsp/loop.h"
#include "server/model/settings.h"
#include "server/watch/profile_files.h"

namespace heatline::lsp {

/// Notices when the selected profiles, or else the workspace's newest perf.data, appear or change. It belongs
/// to the loop, and looks at the disk on a worker.
class ProfileWatcher {
public:
  struct FileStamps {
    std::vector<std::filesystem::path> profiles;
    std::vector<std::optional<FileIdentity>> identities;
    /// Readability is tracked separately, since a change of owner or mode leaves the identities alone.
    bool areReadable = true;
    bool operator==(const FileStamps&) const = default;
  };
  static FileStamps stampsOf(std::vector<std::filesystem::path> profiles);

  /// `onChange` is told whether update() is new. No poll counts while `isPaused` returns true.
  ProfileWatcher(const Selection& selection, Worker& worker, std::function<bool()> isPaused,
                 std::function<void(bool)> onChange)
      : selection_(selection),
        worker_(worker),
        isPaused_(std::move(isPaused)),
        onChange_(std::move(onChange)) {}

  const std::vector<std::filesystem::path>& profiles() const {
    return selection_.profiles.empty() ? found_ : selection_.profiles;
  }
  bool hasPolled() const { return hasPolled_; }
  /// Whether a profiler is still writing one of the files.
  bool isWaiting() const { return isWaiting_; }
  bool isMissing() const { return isMissing_; }
  /// The files, if they have changed since they were last read and are whole.
  const std::optional<FileStamps>& update() const { return update_; }

  void poll();
  /// Makes a poll that is under way start again, since its result may be outdated.
  void invalidatePoll() { ++generation_; }
  /// Forgets which files were found, after the selection has changed.
  void restart();
  /// Counts the files as read in this state, so that only a later change is an update.
  void setRead(FileStamps stamps) { lastRead_ = std::move(stamps); }
  void skipUpdate() { lastRead_ = std::exchange(update_, std::nullopt).value_or(lastRead_); }
  /// Takes note of a load that has ended. It may have read other files than the watched ones.
  void noteLoad(const FileStamps& read, bool hasSucceeded);

private:
  void onStamps(const FileStamps& stamps, bool isBeingWritten);
  bool isGone(const FileStamps& stamps) const;

  const Selection& selection_;
  Worker& worker_;
  std::function<bool()> isPaused_;
  std::function<void(bool)> onChange_;
  std::vector<std::filesystem::path> found_;
  /// The stamps at the last load, whether it succeeded or not.
  FileStamps lastRead_;
  std::optional<FileStamps> update_;
  /// Only the job of a poll uses it.
  std::shared_ptr<ProfileFinder> finder_ = std::make_shared<ProfileFinder>();
  bool hasPolled_ = false, isWaiting_ = false, isMissing_ = false, isPolling_ = false;
  uint64_t generation_ = 0;
};

}  // namespace heatline::lsp
