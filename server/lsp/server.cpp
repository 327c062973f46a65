#include "server/lsp/server.h"

#include "server/lsp/connection.h"
#include "server/lsp/features.h"
#include "server/text/plain_text.h"

namespace heatline::lsp {

int serve(int input, int output, std::optional<pid_t> editor, const StartIndexing& startIndexing) {
  Loop loop;
  int status = 1;
  const auto exit = [&](int code) {
    status = code;
    loop.stop();
  };
  std::optional<Connection> connection;
  protocol::Endpoint client([&](std::string_view body) { connection->send(body); }, exit, printable);
  // Some editors close the stream after shutdown, and send no exit.
  connection.emplace(
      input, output, loop, [&](const protocol::Frame& frame) { client.receive(frame); },
      [&] { client.receive({protocol::Frame::Kind::Body, R"({"method": "exit"})"}); });

  Session session(loop, client);
  addLifecycle(session, exit, editor);
  for (const auto add : {addDocuments, addSourceWatching, addProfiles, addRecording, addAnnotations, addHover,
                         addLists, addAssembly, addLoopsAndRemarks, addTimeline, addFlameGraph, addPage,
                         addAddresses, addProbes, addCommands})
    add(session);
  loop.every(std::chrono::seconds(2), [&] {
    if (startIndexing && session.reloads.state() != ReloadQueue::State::Loading)
      session.watcher.post([&workspace = session.workspace, startIndexing,
                            search = session.workspace.selection().pathConfig.search] {
        startIndexing(workspace.takeUnindexed(), search);
      });
  });
  loop.run([&](const std::exception& error) { client.logError(error.what()); });
  return status;
}

}  // namespace heatline::lsp
