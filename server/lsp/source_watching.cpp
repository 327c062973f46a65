#include "server/lsp/features.h"
#include "server/watch/source_watch.h"

namespace heatline::lsp {

void addSourceWatching(Session& session) {
  const auto watch = std::make_shared<SourceWatch>(session.workspace.history);
  const auto isLooking = std::make_shared<bool>();
  session.loop.every(std::chrono::milliseconds(400), [&session, watch, isLooking] {
    if (std::exchange(*isLooking, true)) return;
    std::vector<std::string> open;
    for (const auto& [key, document] : session.workspace.documents.byName()) open.push_back(document.path);
    session.watcher.submit(
        [watch, open, snapshot = session.workspace.shown.snapshot,
         comparison = session.workspace.shown.comparison](const std::stop_token&) {
          std::vector<const Frames*> runs;
          if (snapshot) runs.push_back(&snapshot->frames());
          if (comparison) runs.push_back(&comparison->before().frames());
          return watch->poll(open, runs);
        },
        [&session, isLooking](bool hasNews) {
          *isLooking = false;
          if (hasNews) session.reloads.placeAgain();
        },
        [isLooking](const std::exception_ptr&) { *isLooking = false; });
  });
}

}  // namespace heatline::lsp
