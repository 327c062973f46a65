#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/views/loops.h"

namespace heatline::lsp {
namespace {

/// Looks for the loops and then the remarks of each run, after its counts are shown.
class CompilerFindings {
public:
  explicit CompilerFindings(Session& session) : session_(session), shown_(session.workspace.shown) {}

  void update() {
    // A load must not wait for the findings on the run that it replaces.
    if (!shown_.snapshot || session_.reloads.state() == ReloadQueue::State::Loading) {
      if (running_) running_->request_stop();
    } else if (!running_ && !shown_.loops) {
      findLoops();
    } else if (!running_ && !shown_.remarks) {
      readRemarks();
    }
    if (shown_.loops || !shown_.snapshot)
      for (const auto& task : std::exchange(waiting_, {})) task();
  }

  /// Runs `task` when the loops are known, or no profile is shown.
  void afterLoops(std::function<void()> task) {
    waiting_.push_back(std::move(task));
    update();
  }

private:
  void findLoops() {
    running_ = session_.worker.submit(
        [task = session_.workspace.loopsTask()](const std::stop_token& stop) { return task({stop}); },
        [this, snapshot = shown_.snapshot](std::shared_ptr<const HotLoops> loops) {
          if (snapshot == shown_.snapshot) {
            shown_.loops = std::move(loops);
            if (!shown_.loops->all.empty()) session_.annotationsChanged();
          }
          finish();
        },
        [this](const std::exception_ptr&) {
          if (!running_->stop_requested())
            shown_.loops = std::make_shared<const HotLoops>(HotLoops{std::make_shared<SampledLoops>()});
          finish();
        });
  }

  void readRemarks() {
    running_ = reader_.submit(
        [snapshot = shown_.snapshot, loops = shown_.loops](const std::stop_token& stop) {
          return std::make_shared<const HotRemarks>(hotRemarksOf(*snapshot, loops.get(), stop));
        },
        [this, run = shown_.snapshot->run](std::shared_ptr<const HotRemarks> remarks) {
          if (shown_.snapshot && shown_.snapshot->run == run) shown_.remarks = std::move(remarks);
          finish();
        },
        [this](const std::exception_ptr&) {
          if (!running_->stop_requested()) shown_.remarks = std::make_shared<const HotRemarks>();
          finish();
        });
  }

  void finish() {
    running_.reset();
    update();
  }

  Session& session_;
  Shown& shown_;
  std::optional<std::stop_source> running_;
  std::vector<std::function<void()>> waiting_;
  /// Records can take seconds to read, which would hold up the other workers.
  Worker reader_{session_.loop};
};

Json hotLoopsJson(Session& session, const protocol::ListParams& params) {
  std::vector<Item> items;
  if (const auto view = session.workspace.view())
    for (const HotLoop* loop : hottestLoops(*view, params.everything, params.limit))
      items.push_back(loopItem(*view, *loop));
  return {{"title", "without their calls"}, {"items", itemsJson(items, session)}};
}

}  // namespace

void addLoopsAndRemarks(Session& session) {
  const auto findings = std::make_shared<CompilerFindings>(session);
  session.viewListeners.emplace_back([findings] { findings->update(); });
  session.client.onSlowRequest<protocol::ListParams>(
      "heatline/hotLoops",
      [&session, findings = findings.get()](const protocol::ListParams& params, const Reply& reply) {
        findings->afterLoops([&session, params, reply] { reply(hotLoopsJson(session, params)); });
      });
}

}  // namespace heatline::lsp
