#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "server/lsp/progress.h"
#include "server/workspace/reload.h"

namespace heatline::lsp {

/// Keeps the snapshot in step with the selection and with the profile on disk. The old snapshot serves until
/// a new one is ready. Requests are taken one at a time, so each is granted or refused on its own; only a
/// load supersedes another. It belongs to the loop.
class ReloadQueue {
public:
  enum class State { Empty, Waiting, Loading, Ready, Failed };
  /// Gets null, or why the request was not granted.
  using Done = std::function<void(std::exception_ptr)>;
  using Edit = std::function<void(Selection&)>;

  ReloadQueue(Worker& worker, Worker& watcher, ProgressReports& progress, Resolver& resolver,
              SourceHistory& history, std::function<void()> onChange);

  /// Without the requests that still wait. If it has no profiles, the workspace's perf.data is meant.
  const Selection& selection() const { return selection_; }
  /// The files that are watched.
  const std::vector<std::filesystem::path>& profiles() const {
    return selection_.profiles.empty() ? found_ : selection_.profiles;
  }
  /// The files that are being read, or about to be; otherwise those that are watched.
  const std::vector<std::filesystem::path>& coming() const;
  /// Null if nothing is shown.
  const std::shared_ptr<const Snapshot>& snapshot() const { return shown_.snapshot; }
  /// Null without a baseline.
  const std::shared_ptr<const Comparison>& comparison() const { return shown_.comparison; }
  State state() const;
  /// Why the last load failed.
  const std::optional<Problem>& failure() const { return failure_; }

  /// For settings, which hold at once. What cannot be had of them becomes a problem.
  void configure(const Selection& selection);
  /// Changes nothing if it is cancelled, or if an insisted part cannot be had.
  void request(Edit edit, RequiredParts required, std::stop_token cancel, Done done);
  /// Reads the profiles even if they are the ones shown. Without any, reads those again.
  void load(std::vector<std::filesystem::path> profiles, std::stop_token cancel, Done done);
  /// Ends all loads and requests.
  void cancel();
  /// Finds and judges the sources of what is shown anew, because one has appeared or changed.
  void placeAgain();
  /// Ends a comparison, and shows nothing until the profile is written again or loaded.
  void clear();
  /// Turns to this profile once it is written.
  void await(const std::filesystem::path& profile);
  /// Looks for a profile that is new or has changed.
  void poll();

private:
  struct FileStamps {
    std::vector<std::filesystem::path> profiles;
    std::vector<std::optional<FileIdentity>> identities;
    /// A change of owner or mode leaves the identities as they are.
    bool areReadable = true;
    bool operator==(const FileStamps&) const = default;
  };
  struct Request {
    Edit edit;
    RequiredParts required;
    std::stop_token cancel;
    Done done;
    /// What a load reads.
    std::vector<std::filesystem::path> profiles;
    bool isLoad() const { return !profiles.empty(); }
  };
  struct Running {
    /// For the first request, and otherwise for `news_` or the settings.
    bool isRequested;
    /// The files as they were at the start, if they are read anew.
    std::optional<FileStamps> reads;
    bool placesAgain = false;
    std::string progress;
    std::stop_source stop{std::nostopstate};
    std::optional<std::stop_callback<std::function<void()>>> cancelling;
  };

  static FileStamps stampsOf(std::vector<std::filesystem::path> profiles);
  void onStamps(const FileStamps& stamps, bool isBeingWritten);
  bool isGone(const FileStamps& stamps) const;

  bool hasLoadRequest() const;
  void cancelRequests(const std::function<bool(const Request&)>& which);
  /// Starts whatever is next, unless something is running.
  void advance();
  void start(const Request* request);
  /// What was running stays due.
  void interrupt();
  void succeed(Shown& shown, const SampleFilter& filter);
  void fail(const std::exception_ptr& error);
  void finish(const std::exception_ptr& error);

  Worker &worker_, &watcher_;
  ProgressReports& progress_;
  Resolver& resolver_;
  SourceHistory& history_;
  std::function<void()> onChange_;

  Selection selection_;
  std::vector<std::filesystem::path> found_;
  Shown shown_;
  std::optional<Problem> failure_;
  /// The watched files as they were when they were last read, or tried.
  FileStamps tried_;
  /// The same, when they have changed since and are whole.
  std::optional<FileStamps> news_;
  /// Whether the settings have changed since the snapshot was taken.
  bool isBehind_ = false;
  /// Whether a source file has changed since then that may give lines a place.
  bool haveSourcesChanged_ = false;
  bool hasLooked_ = false, isWaiting_ = false, isPolling_ = false;
  std::deque<Request> requests_;
  std::unique_ptr<Running> running_;
  /// Counts the interruptions, so that a superseded result is known when it comes.
  uint64_t turn_ = 0;
};

}  // namespace heatline::lsp
