#include "server/lsp/reload_queue.h"

#include <unistd.h>

#include <algorithm>

#include "resolver/support/error.h"
#include "server/watch/profile_files.h"

namespace heatline::lsp {
namespace {

/// Reading a pipe or a device could hold up the worker for ever.
void refuseStreams(const Selection& selection) {
  std::vector<std::filesystem::path> paths = selection.profiles;
  paths.insert(paths.end(), selection.baselines.begin(), selection.baselines.end());
  for (const std::filesystem::path& path : paths)
    if (std::error_code ignored; is_other(path, ignored))
      throw Error("{} is not a regular file", path.string()).withRemedy("save the profile to one");
}

}  // namespace

ReloadQueue::ReloadQueue(Worker& worker, Worker& watcher, ProgressReports& progress, Resolver& resolver,
                         SourceHistory& history, std::function<void()> onChange)
    : worker_(worker),
      watcher_(watcher),
      progress_(progress),
      resolver_(resolver),
      history_(history),
      onChange_(std::move(onChange)) {}

const std::vector<std::filesystem::path>& ReloadQueue::coming() const {
  const auto load = std::ranges::find_if(requests_, &Request::isLoad);
  return load != requests_.end() ? load->profiles : profiles();
}

ReloadQueue::State ReloadQueue::state() const {
  if (!hasLooked_ || news_ || hasLoadRequest()) return State::Loading;
  if (isWaiting_) return State::Waiting;
  if (failure_) return State::Failed;
  return shown_.snapshot ? State::Ready : State::Empty;
}

void ReloadQueue::configure(const Selection& selection) {
  if (selection == selection_) return;
  const Selection before = std::exchange(selection_, selection);
  const bool isOtherProfile = selection.profiles != before.profiles;
  interrupt();
  isBehind_ = true;
  // The new settings may be the remedy.
  if (failure_) tried_ = {};
  if (isOtherProfile || selection.pathConfig.search.workspace != before.pathConfig.search.workspace) {
    found_.clear();
    news_.reset();
    failure_.reset();
    hasLooked_ = false;
  }
  if (isOtherProfile) cancelRequests(&Request::isLoad);
  poll();
  advance();
}

void ReloadQueue::request(Edit edit, RequiredParts required, std::stop_token cancel, Done done) {
  requests_.push_back({std::move(edit), required, std::move(cancel), std::move(done)});
  advance();
}

void ReloadQueue::load(std::vector<std::filesystem::path> paths, std::stop_token cancel, Done done) {
  const bool isChoice = !paths.empty();
  if (!isChoice) paths = coming();
  if (paths.empty())
    throw Error("there is no perf.data in the workspace")
        .withRemedy("record one with `perf record --call-graph dwarf -F 999 ./app`");
  const bool isOther = paths != profiles();
  const auto edit = [paths, isChoice, isOther](Selection& selection) {
    if (isOther) selection.filter = {};
    if (isOther || isChoice) selection.profiles = paths;
  };
  if (running_ && !running_->isRequested) interrupt();
  cancelRequests([&](const Request& earlier) { return earlier.isLoad() && earlier.profiles != paths; });
  requests_.push_back({edit, RequiredParts::nothing(), std::move(cancel), std::move(done), std::move(paths)});
  advance();
}

void ReloadQueue::cancel() {
  interrupt();
  if (news_) tried_ = *std::exchange(news_, std::nullopt);
  cancelRequests([](const Request&) { return true; });
  onChange_();
}

void ReloadQueue::placeAgain() {
  haveSourcesChanged_ = true;
  advance();
}

void ReloadQueue::clear() {
  cancel();
  worker_.discard(std::make_shared<Shown>(
      std::exchange(shown_, {nullptr, nullptr, shown_.snapshot ? shown_.snapshot->run : shown_.previous})));
  failure_.reset();
  selection_.filter = {};
  selection_.baselines.clear();
  selection_.baselineIsPrevious = false;
  onChange_();
}

void ReloadQueue::await(const std::filesystem::path& profile) {
  if (profiles() == std::vector{profile}) return;
  selection_.profiles = {profile};
  tried_ = stampsOf({profile});
}

bool ReloadQueue::hasLoadRequest() const { return std::ranges::any_of(requests_, &Request::isLoad); }

void ReloadQueue::cancelRequests(const std::function<bool(const Request&)>& which) {
  if (running_ && running_->isRequested && which(requests_.front())) interrupt();
  std::vector<Done> cancelled;
  for (Request& request : std::exchange(requests_, {}))
    if (which(request))
      cancelled.push_back(std::move(request.done));
    else
      requests_.push_back(std::move(request));
  for (const Done& done : cancelled) done(std::make_exception_ptr(Cancelled()));
}

void ReloadQueue::advance() {
  onChange_();
  while (!running_) {
    cancelRequests([](const Request& request) { return request.cancel.stop_requested(); });
    // A request is about the profile that is on its way, unless a load makes that one needless.
    if (!hasLoadRequest()) {
      if (!hasLooked_) return;
      if (news_ || ((isBehind_ || haveSourcesChanged_) && shown_.snapshot)) return start(nullptr);
    }
    if (requests_.empty()) return;
    if (requests_.front().isLoad() || shown_.snapshot) return start(&requests_.front());

    const Request request = std::move(requests_.front());
    requests_.pop_front();
    if (!request.required.baseline) request.edit(selection_);
    request.done(request.required.baseline ? std::make_exception_ptr(noProfileError()) : nullptr);
  }
}

void ReloadQueue::start(const Request* request) {
  running_ = std::make_unique<Running>(request != nullptr);
  running_->reads = request == nullptr  ? news_
                    : request->isLoad() ? std::optional(stampsOf(request->profiles))
                                        : std::nullopt;
  Reload wish{selection_, running_->reads.has_value(),
              request != nullptr ? request->required : RequiredParts::nothing()};
  running_->placesAgain = wish.placeAgain = std::exchange(haveSourcesChanged_, false);
  if (request != nullptr) request->edit(wish.selection);
  // Until a new profile has been read, a change of view is for the one that is shown.
  wish.selection.profiles = running_->reads ? running_->reads->profiles : shown_.snapshot->symbolized().paths;

  const ProgressReports::Handle progress =
      progress_.open("Loading " + wish.selection.profiles.front().filename().string());
  running_->progress = progress.token;
  running_->stop = worker_.submit(
      [wish, shown = shown_, report = progress.report, &resolver = resolver_,
       &history = history_](const std::stop_token& stop) {
        refuseStreams(wish.selection);
        Reload taken = wish;
        Shown result = reload(taken, shown, resolver, history, {stop, report});
        return std::pair(std::move(result), taken.selection.filter);
      },
      [this, turn = turn_](std::pair<Shown, SampleFilter> result) {
        if (turn == turn_ && running_->stop.stop_requested())
          fail(std::make_exception_ptr(Cancelled()));
        else if (turn == turn_)
          succeed(result.first, result.second);
        if (result.first.snapshot) worker_.discard(std::make_shared<Shown>(std::move(result.first)));
      },
      [this, turn = turn_](const std::exception_ptr& error) {
        if (turn == turn_) fail(error);
      });
  const std::function<void()> requestStop = [stop = running_->stop]() mutable { stop.request_stop(); };
  progress_.onCancel(progress.token, requestStop);
  if (request != nullptr) running_->cancelling.emplace(request->cancel, requestStop);
}

void ReloadQueue::interrupt() {
  ++turn_;
  if (!running_) return;
  if (running_->placesAgain) haveSourcesChanged_ = true;
  running_->stop.request_stop();
  progress_.close(running_->progress);
  running_.reset();
}

void ReloadQueue::succeed(Shown& shown, const SampleFilter& filter) {
  std::swap(shown_, shown);
  if (running_->isRequested) requests_.front().edit(selection_);
  selection_.filter = filter;
  isBehind_ = false;
  if (running_->reads) {
    running_->reads->identities = shown_.snapshot->run->identities;
    failure_.reset();
    news_.reset();
    hasLooked_ = true;
    isWaiting_ = false;
  }
  finish(nullptr);
}

void ReloadQueue::fail(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the user's wish is no failure
  } catch (const std::exception& cause) {
    if (running_->reads || !running_->isRequested) failure_ = failureProblem(cause);
  }
  if (!running_->isRequested) isBehind_ = false;
  finish(error);
}

void ReloadQueue::finish(const std::exception_ptr& error) {
  const bool readWatched = running_->reads && running_->reads->profiles == profiles();
  if (readWatched) tried_ = *running_->reads;
  if (readWatched || !running_->isRequested) news_.reset();
  if (!error || !running_->isRequested) running_->placesAgain = false;
  Done done;
  if (running_->isRequested) {
    done = std::move(requests_.front().done);
    requests_.pop_front();
  }
  interrupt();
  advance();
  if (done) done(error);
}

ReloadQueue::FileStamps ReloadQueue::stampsOf(std::vector<std::filesystem::path> profiles) {
  FileStamps stamps{std::move(profiles)};
  for (const std::filesystem::path& path : stamps.profiles) {
    stamps.identities.push_back(profileIdentity(path));
    if (access(path.c_str(), R_OK) != 0) stamps.areReadable = false;
  }
  return stamps;
}

void ReloadQueue::poll() {
  if (hasLoadRequest() || std::exchange(isPolling_, true)) return;
  watcher_.submit(
      [named = selection_.profiles, roots = selection_.pathConfig.search.workspace,
       known = news_.value_or(tried_)](const std::stop_token&) {
        std::vector<std::filesystem::path> paths = named;
        if (const auto found = named.empty() ? newestPerfData(roots) : ""; !found.empty()) paths = {found};
        const FileStamps stamps = stampsOf(paths);
        return std::pair(stamps, stamps != known && std::ranges::any_of(paths, isBeingWritten));
      },
      [this, turn = turn_, named = selection_.profiles](const std::pair<FileStamps, bool>& result) {
        isPolling_ = false;
        if (turn != turn_ || named != selection_.profiles || hasLoadRequest()) return poll();
        onStamps(result.first, result.second);
      },
      [this](const std::exception_ptr&) { isPolling_ = false; });
}

/// perf renames the old file before it makes the new one, and a deleted profile stays on show.
bool ReloadQueue::isGone(const FileStamps& stamps) const {
  if (stamps.profiles.empty()) return true;
  if (stamps.profiles == tried_.profiles)
    return std::ranges::count(stamps.identities, std::optional<FileIdentity>()) > 0;
  // Then an older one in another folder is the newest, and yet no news.
  const auto timeOf = [](const FileStamps& seen) {
    return seen.identities.front().value_or(FileIdentity()).modified;
  };
  return selection_.profiles.empty() && !found_.empty() && tried_.profiles == found_ &&
         timeOf(stamps) < timeOf(tried_);
}

void ReloadQueue::onStamps(const FileStamps& stamps, bool isBeingWritten) {
  const bool isThere = !isGone(stamps);
  const bool isNews = isThere && stamps != news_.value_or(tried_);
  if (isThere && selection_.profiles.empty()) found_ = stamps.profiles;
  if (hasLooked_ && isNews == isWaiting_ && isNews == isBeingWritten) return;
  hasLooked_ = true;
  isWaiting_ = isNews && isBeingWritten;
  if (isNews && !isBeingWritten) {
    news_ = stamps;
    if (running_ && !running_->isRequested) interrupt();
  }
  advance();
}

}  // namespace heatline::lsp
