#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "server/lsp/profile_watcher.h"
#include "server/lsp/progress.h"
#include "server/workspace/workspace.h"

namespace heatline::lsp {

/// Keeps what the workspace shows in step with its selection and with the profile on disk. The old snapshot
/// serves until a new one is ready. Requests run one at a time, so each is granted or refused on its own.
/// Only a load supersedes another. The queue belongs to the loop.
class ReloadQueue {
public:
  enum class State { Empty, Waiting, Loading, Ready, Failed };
  /// The callback gets null on success, and otherwise the error.
  using Done = std::function<void(std::exception_ptr)>;
  using Edit = std::function<void(Selection&)>;

  ReloadQueue(Workspace& workspace, Worker& worker, Worker& watcher, ProgressReports& progress,
              std::function<void()> onChange);

  /// The files that are watched.
  const std::vector<std::filesystem::path>& profiles() const { return watcher_.profiles(); }
  /// The files that are being read, or about to be; otherwise those that are watched.
  const std::vector<std::filesystem::path>& coming() const;
  State state() const;
  /// Why the last load failed.
  const std::optional<Problem>& failure() const { return failure_; }

  /// Applies settings at once. Any part of them that fails becomes a problem.
  void configure(const Selection& selection);
  /// Changes nothing if the request is cancelled, or if a required part fails.
  void request(Edit edit, RequiredParts required, std::stop_token cancel, Done done);
  /// Reads the profiles even if they are the ones shown. An empty list means the present ones.
  void load(std::vector<std::filesystem::path> profiles, std::stop_token cancel, Done done);
  /// Ends all loads and requests.
  void cancel();
  /// Finds and judges the sources of what is shown anew, because one has appeared or changed.
  void placeAgain();
  /// Ends a comparison, closes the binaries, and shows nothing until the profile is written again or loaded.
  void clear();
  /// Selects this profile, and loads it once it is written.
  void await(const std::filesystem::path& profile);
  void poll() { watcher_.poll(); }

private:
  struct Request {
    Edit edit;
    RequiredParts required;
    std::stop_token cancel;
    Done done;
    /// The profiles that a load request reads. Other requests have none.
    std::vector<std::filesystem::path> profiles;
    bool isLoad() const { return !profiles.empty(); }
  };
  struct Running {
    /// Whether it serves the first request. Otherwise it serves the watcher's update or the settings.
    bool isRequested;
    /// The files as they were at the start, if they are read anew.
    std::optional<ProfileWatcher::FileStamps> reads;
    bool placesAgain = false;
    std::string progress;
    std::stop_source stop{std::nostopstate};
    std::optional<std::stop_callback<std::function<void()>>> cancelling;
  };

  void editSelection(const Edit& edit);
  bool hasLoadRequest() const;
  void cancelRequests(const std::function<bool(const Request&)>& which);
  /// Starts whatever is next, unless something is running.
  void advance();
  void start(const Request* request);
  /// Stops the running reload. Its request or update stays in place, so advance() starts it again.
  void interrupt();
  void succeed(Shown& shown, const Selection& granted);
  void fail(const std::exception_ptr& error);
  void finish(const std::exception_ptr& error);

  Workspace& workspace_;
  Worker& worker_;
  ProgressReports& progress_;
  std::function<void()> onChange_;
  ProfileWatcher watcher_;
  std::optional<Problem> failure_;
  enum class FailureCause { BadFile, MissingFile, Settings } failureCause_{};
  /// Whether the settings have changed since the snapshot was taken.
  bool isBehind_ = false;
  /// Whether a source file has changed since then that may give lines a place.
  bool haveSourcesChanged_ = false;

  std::deque<Request> requests_;
  std::unique_ptr<Running> running_;
  /// Counts the interruptions, so that the result of an interrupted reload can be recognised and dropped.
  uint64_t turn_ = 0;
};

}  // namespace heatline::lsp
