#include "server/lsp/loader.h"

#include <algorithm>

#include "resolver/core/error.h"
#include "server/workspace/profile_files.h"

namespace heatline::lsp {

Loader::Loader(Worker& worker, Worker& watcher, ProgressReports& progress, Resolver& resolver,
               SourceHistory& history, std::function<void()> onChange)
    : worker_(worker),
      watcher_(watcher),
      progress_(progress),
      resolver_(resolver),
      history_(history),
      onChange_(std::move(onChange)) {}

Loader::State Loader::state() const {
  if (running_ && reread_) return State::Loading;
  if (isWaiting_) return State::Waiting;
  if (failure_) return State::Failed;
  return shown_.snapshot ? State::Ready : State::Empty;
}

void Loader::select(Selection selection, Done done) {
  const bool isOtherProfile = selection.profiles != wanted_.profiles;
  const bool strict = static_cast<bool>(done);
  wanted_ = std::move(selection);
  if (done) waiters_.push_back(std::move(done));
  if (!isOtherProfile && (shown_.snapshot || running_)) return start(strict);
  // The next look at the disk loads it, once it is there and whole.
  stopLoading();
  if (isOtherProfile || failure_) tried_ = {};
  accepted_ = wanted_;
  settle(nullptr);
  poll();
}

void Loader::load(std::vector<std::filesystem::path> paths, Done done) {
  if (!paths.empty() && paths != profiles()) {
    for (const Done& superseded : std::exchange(waiters_, {}))
      superseded(std::make_exception_ptr(Cancelled()));
    wanted_.filter = {};
  }
  if (!paths.empty()) wanted_.profiles = std::move(paths);
  if (profiles().empty())
    throw Error("there is no perf.data in the workspace; record one with `perf record -g`");
  waiters_.push_back(std::move(done));
  reread_ = true;
  start(false);
}

void Loader::await(const std::filesystem::path& profile) {
  if (profiles() == std::vector{profile}) return;
  accepted_.profiles = wanted_.profiles = {profile};
  tried_ = look({profile});
}

void Loader::stopLoading() {
  ++turn_;
  if (running_) running_->request_stop();
  running_.reset();
  progress_.close(progressToken_);
}

void Loader::start(bool strict) {
  stopLoading();
  Reload request{wanted_, reread_, strict};
  // Until a new profile has been read, a change of view is for the one that is shown.
  request.selection.profiles = reread_ || !shown_.snapshot ? profiles() : shown_.snapshot->recording().paths;
  if (reread_) {
    tried_ = look(profiles());
    isWaiting_ = false;
  }
  const ProgressReports::Handle progress =
      progress_.open("Loading " + request.selection.profiles.front().filename().string());
  progressToken_ = progress.token;
  progress_.onCancel(progress.token, [this] { cancel(); });

  running_ = worker_.submit(
      [request, shown = shown_, report = progress.report, &resolver = resolver_,
       &history = history_](const std::stop_token& stop) {
        Reload taken = request;
        Shown result = reload(taken, shown, resolver, history, {stop, report});
        return std::pair(std::move(result), taken.selection.filter);
      },
      [this, turn = turn_](std::pair<Shown, Filter> result) {
        if (turn == turn_) {
          std::swap(shown_, result.first);
          wanted_.filter = result.second;
          accepted_ = wanted_;
          if (reread_) failure_.reset();
          stopLoading();
          settle(nullptr);
        }
        worker_.discard(std::make_shared<Shown>(std::move(result.first)));
      },
      [this, turn = turn_](const std::exception_ptr& error) {
        if (turn == turn_) fail(error);
      });
  if (reread_) onChange_();
}

void Loader::cancel() {
  if (running_) fail(std::make_exception_ptr(Cancelled()));
}

void Loader::fail(const std::exception_ptr& error) {
  stopLoading();
  bool goesBack = !waiters_.empty();
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {
    goesBack = true;
  } catch (const std::exception& cause) {
    if (reread_ || !goesBack) failure_ = failureProblem(cause.what());
  }
  if (goesBack) wanted_ = accepted_;
  // What was tried is another file than the one that is watched again, which needs no new load.
  if (tried_.profiles != profiles())
    tried_ = shown_.snapshot ? Sighting{shown_.snapshot->recording().paths, shown_.snapshot->run->identities}
                             : Sighting();
  settle(error);
}

void Loader::settle(const std::exception_ptr& error) {
  reread_ = false;
  onChange_();
  for (const Done& done : std::exchange(waiters_, {})) done(error);
}

void Loader::clear() {
  cancel();
  worker_.discard(std::make_shared<Shown>(
      std::exchange(shown_, {nullptr, shown_.snapshot ? shown_.snapshot->run : shown_.previous})));
  failure_.reset();
  wanted_.filter = accepted_.filter = {};
  onChange_();
}

Loader::Sighting Loader::look(std::vector<std::filesystem::path> profiles) {
  Sighting sighting{std::move(profiles)};
  for (const std::filesystem::path& path : sighting.profiles)
    sighting.identities.push_back(profileIdentity(path));
  return sighting;
}

void Loader::poll() {
  if (std::exchange(isPolling_, true)) return;
  watcher_.submit(
      [named = wanted_.profiles, roots = wanted_.whereabouts.search.workspace,
       tried = tried_](const std::stop_token&) {
        std::vector<std::filesystem::path> paths = named;
        if (const auto found = named.empty() ? newestPerfData(roots) : ""; !found.empty()) paths = {found};
        const Sighting sighting = look(paths);
        return std::pair(sighting, sighting != tried && std::ranges::any_of(paths, isBeingWritten));
      },
      [this, turn = turn_](const std::pair<Sighting, bool>& result) {
        isPolling_ = false;
        if (turn == turn_) onSighting(result.first, result.second);
      },
      [this](const std::exception_ptr&) { isPolling_ = false; });
}

void Loader::onSighting(const Sighting& sighting, bool isBeingWritten) {
  // perf renames the old file before it makes the new one, and a deleted profile stays on show.
  const bool isGone = sighting.profiles.empty() ||
                      (shown_.snapshot && sighting.profiles == tried_.profiles &&
                       std::ranges::count(sighting.identities, std::optional<FileIdentity>()) > 0);
  const bool isNews =
      !isGone && sighting != tried_ && (wanted_.profiles.empty() || wanted_.profiles == sighting.profiles);
  if (isNews && wanted_.profiles.empty()) found_ = sighting.profiles;
  if (isNews && !isBeingWritten) {
    reread_ = true;
    start(false);
  } else if (std::exchange(isWaiting_, isNews) != isNews) {
    onChange_();
  }
}

}  // namespace heatline::lsp
