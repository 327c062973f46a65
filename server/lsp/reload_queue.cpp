#include "server/lsp/reload_queue.h"

#include <algorithm>

#include "resolver/support/error.h"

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

ReloadQueue::ReloadQueue(Workspace& workspace, Worker& worker, Worker& watcher, ProgressReports& progress,
                         std::function<void()> onChange)
    : workspace_(workspace),
      worker_(worker),
      progress_(progress),
      onChange_(std::move(onChange)),
      watcher_(
          workspace.selection(), watcher, [this] { return hasLoadRequest(); },
          [this](bool hasUpdate) {
            if (watcher_.isMissing() && failureCause_ == FailureCause::BadFile) failure_.reset();
            if (hasUpdate && running_ && !running_->isRequested) interrupt();
            advance();
          }) {}

void ReloadQueue::editSelection(const Edit& edit) {
  Selection selection = workspace_.selection();
  edit(selection);
  workspace_.select(std::move(selection));
}

const std::vector<std::filesystem::path>& ReloadQueue::coming() const {
  const auto load = std::ranges::find_if(requests_, &Request::isLoad);
  return load != requests_.end() ? load->profiles : profiles();
}

ReloadQueue::State ReloadQueue::state() const {
  if (!watcher_.hasPolled() || watcher_.update() || hasLoadRequest()) return State::Loading;
  if (watcher_.isWaiting()) return State::Waiting;
  if (failure_) return State::Failed;
  return workspace_.shown.snapshot ? State::Ready : State::Empty;
}

void ReloadQueue::configure(const Selection& selection) {
  if (selection == workspace_.selection()) return;
  const Selection before = workspace_.selection();
  workspace_.select(selection);
  const bool isOtherProfile = selection.profiles != before.profiles;
  interrupt();
  isBehind_ = true;
  // The new settings may fix a failed load, so the profile counts as unread.
  if (failure_) watcher_.setRead({});
  if (isOtherProfile || selection.pathConfig.search.workspace != before.pathConfig.search.workspace) {
    watcher_.restart();
    failure_.reset();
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
        .withRemedy("record one with `heatline record ./app`");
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
  watcher_.skipUpdate();
  cancelRequests([](const Request&) { return true; });
  onChange_();
}

void ReloadQueue::placeAgain() {
  haveSourcesChanged_ = true;
  advance();
}

void ReloadQueue::clear() {
  cancel();
  worker_.post([&workspace = workspace_] { workspace.releaseBinaries(); });
  worker_.discard(std::make_shared<Shown>(std::exchange(workspace_.shown, {})));
  failure_.reset();
  editSelection([](Selection& selection) {
    selection.filter = {};
    selection.baselines.clear();
    selection.baselineIsPrevious = false;
  });
  onChange_();
}

void ReloadQueue::await(const std::filesystem::path& profile) {
  if (profiles() == std::vector{profile}) return;
  editSelection([&](Selection& selection) { selection.profiles = {profile}; });
  watcher_.setRead(ProfileWatcher::stampsOf({profile}));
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
    // A request refers to the newest profile, so that is read first, unless a load will replace it.
    if (!hasLoadRequest()) {
      if (!watcher_.hasPolled()) return;
      if (watcher_.update() || ((isBehind_ || haveSourcesChanged_) && workspace_.shown.snapshot))
        return start(nullptr);
    }
    if (requests_.empty()) return;
    if (requests_.front().isLoad() || workspace_.shown.snapshot) return start(&requests_.front());

    const Request request = std::move(requests_.front());
    requests_.pop_front();
    if (!request.required.baseline) editSelection(request.edit);
    request.done(request.required.baseline ? std::make_exception_ptr(noProfileError()) : nullptr);
  }
}

void ReloadQueue::start(const Request* request) {
  running_ = std::make_unique<Running>(request != nullptr);
  running_->reads = request == nullptr  ? watcher_.update()
                    : request->isLoad() ? std::optional(ProfileWatcher::stampsOf(request->profiles))
                                        : std::nullopt;
  Reload reload{workspace_.selection(), running_->reads.has_value(),
                request != nullptr ? request->required : RequiredParts::nothing()};
  running_->placesAgain = reload.placeAgain = std::exchange(haveSourcesChanged_, false);
  if (request != nullptr) request->edit(reload.selection);
  // Until a new profile has been read, a change of view is for the one that is shown.
  reload.selection.profiles =
      running_->reads ? running_->reads->profiles : workspace_.shown.snapshot->symbolized().paths;

  const ProgressReports::Handle progress =
      progress_.open("Loading " + reload.selection.profiles.front().filename().string());
  running_->progress = progress.token;
  running_->stop = worker_.submit(
      [selection = reload.selection, task = workspace_.reloadTask(reload),
       report = progress.report](const std::stop_token& stop) {
        refuseStreams(selection);
        return task({stop, report});
      },
      [this, turn = turn_](std::pair<Shown, Selection> result) {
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
  watcher_.invalidatePoll();
  if (!running_) return;
  if (running_->placesAgain) haveSourcesChanged_ = true;
  running_->stop.request_stop();
  progress_.close(running_->progress);
  running_.reset();
}

void ReloadQueue::succeed(Shown& shown, const Selection& granted) {
  std::swap(workspace_.shown, shown);
  if (running_->isRequested) editSelection(requests_.front().edit);
  editSelection([&](Selection& selection) {
    selection.filter = granted.filter;
    selection.event = granted.event;
    selection.moreEvents = granted.moreEvents;
  });
  isBehind_ = false;
  if (running_->reads) running_->reads->identities = workspace_.shown.snapshot->run->identities;
  if (running_->reads || failureCause_ == FailureCause::Settings) failure_.reset();
  finish(nullptr);
}

void ReloadQueue::fail(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): a cancelled load has not failed
  } catch (const std::exception& cause) {
    // A request gets the error as its answer. Only what stays selected is a lasting failure.
    const auto& reads = running_->reads;
    if (!running_->isRequested || (reads && reads->profiles == profiles())) {
      failure_ = failureProblem(cause);
      failureCause_ = !reads ? FailureCause::Settings
                      : std::ranges::count(reads->identities, std::optional<FileIdentity>()) > 0
                          ? FailureCause::MissingFile
                          : FailureCause::BadFile;
    }
  }
  if (!running_->isRequested) isBehind_ = false;
  finish(error);
}

void ReloadQueue::finish(const std::exception_ptr& error) {
  if (running_->reads) watcher_.noteLoad(*running_->reads, !error);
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

}  // namespace heatline::lsp
