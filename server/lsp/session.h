#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "protocol/endpoint.h"
#include "server/lsp/configuration.h"
#include "server/lsp/reload_queue.h"
#include "server/views/lists.h"

namespace heatline::lsp {

using protocol::Json;
using protocol::JsonText;
using protocol::Reply;

/// What the handlers share. It belongs to the loop.
class Session {
public:
  Session(Loop& loop, protocol::Endpoint& client);

  Loop& loop;
  protocol::Endpoint& client;
  protocol::ClientCapabilities capabilities;
  Workspace workspace;
  ProgressReports progress{client, loop};
  /// Rises whenever lists and counts may have changed.
  int revision = 0;
  /// Rises whenever the annotations of all documents may have changed.
  int annotationsRevision = 0;

  /// Called once for a burst of changes: the first after any change of snapshot, state or view options, and
  /// the second for each document that such a change or an edit concerns.
  std::vector<std::function<void()>> viewListeners;
  std::vector<std::function<void(const Document&)>> documentListeners;
  void viewChanged();
  /// Has all annotations drawn again, although lists and counts are as they were.
  void annotationsChanged();
  void documentChanged(const Document& document);

  /// Null if it is not open.
  const Document* document(const std::string& uri) const;
  /// Returns the real path of a file: URI, or an empty string for another kind. If the document is open, it
  /// becomes the active one of its file; see DocumentStore.
  std::string activate(const std::string& uri);
  /// Returns the URI as the client spells it where that is known, so that no second tab opens.
  std::string uriOf(const std::string& path) const;
  /// The folders as the client named them.
  std::vector<std::string> folders;

  Choices choices() const { return {workspace.selection(), workspace.viewOptions}; }
  /// Applies new settings; see ReloadQueue::configure.
  void choose(const Choices& choices);

  /// Runs `task` at once, or after the load if nothing is shown yet and a profile is being loaded.
  void afterFirstLoad(std::function<void()> task);

  /// Throws Error if no profile is loaded.
  ViewContext requireView();

  enum class Level { Error = 1, Warning = 2, Info = 3 };
  void show(Level level, const std::string& message);

  /// Runs `work(ViewSources&)` on a copy of them, and then `done(result)` on the loop. This is for views
  /// whose cost grows with the stacks or with a file. They do not wait for a load.
  template <class Work, class Done>
  void computeView(Work work, Done done, ReloadQueue::Done failed) {
    viewer.submit([work = std::move(work), sources = std::make_shared<ViewSources>(workspace)](
                      const std::stop_token&) { return work(*sources); },
                  std::move(done), std::move(failed));
  }

  /// Runs `work(Job)` on the worker with progress, and then `done(result)` on the loop.
  template <class Work, class Done>
  void runJob(const std::string& title, const std::stop_token& cancel, Work work, Done done,
              const ReloadQueue::Done& failed) {
    const ProgressReports::Handle handle = progress.open(title);
    // The stop callback lives as long as the completion callback that captures it.
    const auto link = std::make_shared<std::optional<std::stop_callback<std::function<void()>>>>();
    std::stop_source stop =
        worker.submit([work = std::move(work), report = handle.report](
                          const std::stop_token& token) { return work(Job{token, report}); },
                      [this, done = std::move(done), token = handle.token, link](auto&& result) {
                        progress.close(token);
                        done(std::forward<decltype(result)>(result));
                      },
                      [this, failed, token = handle.token](const std::exception_ptr& error) {
                        progress.close(token);
                        failed(error);
                      });
    const std::function<void()> requestStop = [stop]() mutable { stop.request_stop(); };
    link->emplace(cancel, requestStop);
    progress.onCancel(handle.token, requestStop);
  }

  /// These callbacks report an error as a reply or as a message. They do nothing on success.
  static ReloadQueue::Done failing(const Reply& reply);
  ReloadQueue::Done showingErrors();

  // The workers are declared last, so that their threads end before the members that they use.
  Worker worker{loop}, watcher{loop}, viewer{loop, Worker::Priority::AsLoop};
  ReloadQueue reloads{workspace, worker, watcher, progress, [this] { viewChanged(); }};

private:
  void flushSoon();
  bool awaitsFirstLoad() const {
    return !workspace.shown.snapshot && reloads.state() == ReloadQueue::State::Loading;
  }

  bool isFlushPosted_ = false, isViewChanged_ = false;
  std::set<std::string> changedDocuments_;
  std::vector<std::function<void()>> afterFirstLoad_;
  /// The state at the last revision, which viewChanged() compares against.
  std::weak_ptr<const Snapshot> toldSnapshot_;
  bool toldOfSnapshot_ = false;
  ViewOptions toldViewOptions_;
  PathConfig toldPathConfig_;
};

/// Adds the location to `json` as `uri` and `line`.
void addLocation(Json& json, const SourceLocation& location, const Session& session);
Json itemJson(const Item& item, const Session& session);
Json itemsJson(const std::vector<Item>& items, const Session& session);

}  // namespace heatline::lsp
