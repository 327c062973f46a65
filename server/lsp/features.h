#pragma once

#include "server/lsp/session.h"

/// Each add function registers one feature's handlers and listeners, and has a file of its own.
namespace heatline::lsp {

void addLifecycle(Session& session, std::function<void(int)> exit, std::optional<pid_t> editor);
void addDocuments(Session& session);
void addRecording(Session& session);
void addSourceWatching(Session& session);
void addProfiles(Session& session);
void addAnnotations(Session& session);
void addHover(Session& session);
void addLists(Session& session);
void addAssembly(Session& session);
void addLoopsAndRemarks(Session& session);
void addTimeline(Session& session);
void addFlameGraph(Session& session);
void addPage(Session& session);
void addAddresses(Session& session);
void addProbes(Session& session);
void addCommands(Session& session);

/// Returns the commands that are offered to a client that does not draw.
std::vector<std::string> commandNames();

/// The parts of the line for a status bar.
std::vector<std::string> statusSummary(const Session& session);
std::vector<Problem> currentProblems(const Session& session);

/// Starts a comparison with `paths` or, if there are none, with the previous run.
void startComparing(Session& session, const std::vector<std::string>& paths, const std::stop_token& cancel,
                    ReloadQueue::Done done);
void stopComparing(Session& session, const std::stop_token& cancel, ReloadQueue::Done done);

/// Looks up a pasted address on the worker. `done` gets the snapshot that it was looked up in, or null.
void lookUpAddress(Session& session, const std::string& text, const std::optional<std::string>& binary,
                   const std::stop_token& cancel,
                   std::function<void(const std::vector<ResolvedAddress>&, const Snapshot*)> done,
                   const ReloadQueue::Done& failed);

}  // namespace heatline::lsp
