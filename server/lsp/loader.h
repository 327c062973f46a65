#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "server/lsp/progress.h"
#include "server/workspace/reload.h"

namespace heatline::lsp {

/// Keeps the snapshot in step with the selection and with the profile on disk. The latest wish wins, and the
/// old snapshot serves until a new one is ready. It belongs to the loop.
class Loader {
public:
  enum class State { Empty, Waiting, Loading, Ready, Failed };
  /// Gets null, or why the selection was not taken.
  using Done = std::function<void(std::exception_ptr)>;

  Loader(Worker& worker, Worker& watcher, ProgressReports& progress, Resolver& resolver,
         SourceHistory& history, std::function<void()> onChange);

  /// The latest that was wished for. Without profiles, the workspace's perf.data is meant.
  const Selection& selection() const { return wanted_; }
  /// The files that are watched.
  const std::vector<std::filesystem::path>& profiles() const {
    return wanted_.profiles.empty() ? found_ : wanted_.profiles;
  }
  /// Null if nothing is shown.
  const std::shared_ptr<const Snapshot>& snapshot() const { return shown_.snapshot; }
  State state() const;
  /// Why the last load failed.
  const std::optional<Problem>& failure() const { return failure_; }

  /// With `done`, a selection that cannot be had is refused and the one before stays.
  void select(Selection selection, Done done = {});
  /// Reads the profiles even if they are the ones shown. Without any, reads those again.
  void load(std::vector<std::filesystem::path> profiles, Done done);
  /// Goes back to what is shown, if a load is running.
  void cancel();
  /// Shows nothing until the profile is written again or loaded.
  void clear();
  /// Turns to this profile once it is written.
  void await(const std::filesystem::path& profile);
  /// Looks for a profile that is new or has changed.
  void poll();

private:
  struct Sighting {
    std::vector<std::filesystem::path> profiles;
    std::vector<std::optional<FileIdentity>> identities;
    bool operator==(const Sighting&) const = default;
  };
  static Sighting look(std::vector<std::filesystem::path> profiles);

  void start(bool strict);
  void stopLoading();
  void fail(const std::exception_ptr& error);
  void settle(const std::exception_ptr& error);
  void onSighting(const Sighting& sighting, bool isBeingWritten);

  Worker &worker_, &watcher_;
  ProgressReports& progress_;
  Resolver& resolver_;
  SourceHistory& history_;
  std::function<void()> onChange_;

  Selection wanted_, accepted_;
  std::vector<std::filesystem::path> found_;
  Shown shown_;
  std::optional<Problem> failure_;
  /// The files as they were when they were last read, or tried.
  Sighting tried_;
  bool reread_ = false, isWaiting_ = false, isPolling_ = false;
  /// Counts the starts, so that a superseded result is known when it comes.
  uint64_t turn_ = 0;
  std::optional<std::stop_source> running_;
  std::string progressToken_;
  std::vector<Done> waiters_;
};

}  // namespace heatline::lsp
