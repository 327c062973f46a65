#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "server/lsp/features.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/summary.h"
#include "server/watch/profile_files.h"
#include "server/wire/wire.h"

namespace heatline::lsp {
namespace {

Json statusOf(const Session& session) {
  const Snapshot* snapshot = session.workspace.shown.snapshot.get();
  Choices choices = session.choices();
  if (snapshot != nullptr) {
    choices.selection.event = snapshot->event().name;
    choices.selection.moreEvents.clear();
    for (const EventId event : snapshot->moreEvents)
      choices.selection.moreEvents.push_back(snapshot->symbolized().profile.events[event].name);
  }
  constexpr std::array states{"empty", "waiting", "loading", "ready", "failed"};
  const std::vector<std::string> summary = statusSummary(session);
  Json status{{"state", states[static_cast<size_t>(session.reloads.state())]},
              {"summary", joinedSummary(summary)},
              {"summaryParts", summary},
              {"revision", session.revision},
              {"events", snapshot != nullptr ? wire::eventsOf(*snapshot) : Json::array()},
              {"view", viewOf(choices)},
              {"problems", wire::of(currentProblems(session))}};
  const auto& profiles = snapshot != nullptr ? snapshot->symbolized().paths : session.reloads.profiles();
  if (!profiles.empty()) status["profile"] = profiles.front().native();
  if (const auto& comparison = session.workspace.shown.comparison) {
    status["baseline"] = comparison->before().symbolized().paths.front().native();
    status["change"] = overallChangeLabel(*comparison);
  }
  return status;
}

/// Tells a client without a status item of an error, or of the warning behind a load with few lines.
void tellOfTrouble(Session& session) {
  const std::vector<Problem> problems = currentProblems(session);
  const ReloadQueue::State state = session.reloads.state();
  if (problems.empty() || (state != ReloadQueue::State::Failed && state != ReloadQueue::State::Ready)) return;
  const Problem& worst = problems.front();
  const Snapshot* snapshot = session.workspace.shown.snapshot.get();
  if (worst.severity == Severity::Error ||
      (worst.severity == Severity::Warning && shareOf(snapshot->heat.onLines, snapshot->heat.all) < 0.5))
    session.show(state == ReloadQueue::State::Failed ? Session::Level::Error : Session::Level::Warning,
                 "heatline: " + worst.message());
}

ReloadQueue::Done replyingWithStatus(Session& session, const Reply& reply) {
  return [&session, reply](const std::exception_ptr& error) {
    error ? Session::failing(reply)(error) : reply(statusOf(session));
  };
}

void load(Session& session, const protocol::LoadParams& params, const Reply& reply) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(params.paths.size());
  for (const std::string& path : params.paths)
    paths.push_back(expandedPath(path, session.workspace.selection()));
  session.reloads.load(paths, reply.stop(), [&session, reply](const std::exception_ptr& error) {
    error ? Session::failing(reply)(error) : reply(wire::overviewOf(session.requireView()));
  });
}

/// `waiting` counts the changes of view that are queued in the reloads.
void setView(Session& session, const protocol::Fields& fields, const Reply& reply,
             const std::shared_ptr<int>& waiting) {
  // The fields are read now to report their errors, and again when the request's turn has come.
  const auto changed = [params = fields.json()](Choices choices) {
    readView({params, "params"}, choices);
    return choices;
  };
  changed(session.choices());
  const auto done = [&session, changed, reply](const std::exception_ptr& error) {
    if (!error) session.workspace.viewOptions = changed(session.choices()).viewOptions;
    session.viewChanged();
    replyingWithStatus(session, reply)(error);
  };
  const RequiredParts required{!fields["event"].isNull() || !fields["moreEvents"].isNull(),
                               !fields["filter"].isNull(), false};
  // A change that needs no reload still queues behind waiting ones, which would otherwise undo it.
  if (!required.event && !required.filter && *waiting == 0) return done(nullptr);
  ++*waiting;
  session.reloads.request([changed](Selection& selection) { selection = changed({selection}).selection; },
                          required, reply.stop(),
                          [done, waiting](const std::exception_ptr& error) {
                            --*waiting;
                            done(error);
                          });
}

std::string ageLabel(FileTime time) {
  const auto minutes =
      std::chrono::duration_cast<std::chrono::minutes>(std::chrono::system_clock::now() - time).count();
  if (minutes < 1) return "just now";
  return minutes < 120    ? fmt::format("{} min ago", minutes)
         : minutes < 2880 ? fmt::format("{} h ago", minutes / 60)
                          : fmt::format("{} days ago", minutes / 1440);
}

void listProfiles(Session& session, const Reply& reply) {
  const std::vector<std::filesystem::path> roots = session.workspace.roots();
  session.watcher.submit(
      [roots](const std::stop_token& stop) { return likelyProfiles(roots, stop); },
      [roots, reply](const auto& profiles) {
        Json items = Json::array();
        for (const auto& [path, identity] : std::span(profiles).first(std::min<size_t>(profiles.size(), 200)))
          items.push_back({{"path", path.native()},
                           {"label", pathLabel(path, roots)},
                           {"detail", weightLabel(static_cast<double>(identity.size), "bytes") + " · " +
                                          ageLabel(identity.modified)}});
        reply({{"items", items}});
      },
      Session::failing(reply));
}

}  // namespace

std::vector<std::string> statusSummary(const Session& session) {
  const ReloadQueue& reloads = session.reloads;
  const Workspace& workspace = session.workspace;
  const std::string name =
      reloads.coming().empty() ? "" : printable(reloads.coming().front().filename().native());
  if (reloads.state() == ReloadQueue::State::Waiting) return {"waiting for " + name + " to be finished"};
  if (reloads.state() == ReloadQueue::State::Loading)
    return {name.empty() ? "looking for a profile" : "loading " + name};
  std::vector<std::string> parts;
  if (const auto& snapshot = workspace.shown.snapshot) {
    parts = summaryOf(*snapshot, workspace.shown.comparison.get());
    const auto error = std::ranges::find(snapshot->problems, Severity::Error, &Problem::severity);
    if (error != snapshot->problems.end() && !headlineOf(*error).empty())
      parts.insert(parts.begin(), headlineOf(*error));
  }
  if (reloads.state() == ReloadQueue::State::Failed) parts.emplace_back("loading failed");
  return parts.empty() ? std::vector<std::string>{"no profile"} : parts;
}

std::vector<Problem> currentProblems(const Session& session) {
  const Workspace& workspace = session.workspace;
  std::vector<Problem> problems =
      workspace.shown.snapshot ? problemsOf(*workspace.shown.snapshot, workspace.shown.comparison.get())
                               : std::vector<Problem>();
  if (session.reloads.failure()) problems.insert(problems.begin(), *session.reloads.failure());
  return problems;
}

void startComparing(Session& session, const std::vector<std::string>& paths, const std::stop_token& cancel,
                    ReloadQueue::Done done) {
  const auto edit = [paths](Selection& selection) {
    selection.baselines.clear();
    for (const std::string& path : paths) selection.baselines.push_back(expandedPath(path, selection));
    selection.baselineIsPrevious = paths.empty();
  };
  session.reloads.request(edit, {.event = false, .filter = false}, cancel, std::move(done));
}

void stopComparing(Session& session, const std::stop_token& cancel, ReloadQueue::Done done) {
  const auto edit = [](Selection& selection) {
    selection.baselines.clear();
    selection.baselineIsPrevious = false;
  };
  session.reloads.request(edit, RequiredParts::nothing(), cancel, std::move(done));
}

void addProfiles(Session& session) {
  using namespace protocol;
  Endpoint& client = session.client;
  client.onSlowRequest<LoadParams>(
      "heatline/load", [&](const LoadParams& params, const Reply& reply) { load(session, params, reply); });
  client.onRequest<NoParams>("heatline/clear", [&](NoParams) {
    session.reloads.clear();
    return Json();
  });
  client.onSlowRequest<NoParams>("heatline/profiles",
                                 [&](NoParams, const Reply& reply) { listProfiles(session, reply); });
  client.onSlowRequest<Fields>(
      "heatline/setView", [&, waiting = std::make_shared<int>()](const Fields& params, const Reply& reply) {
        setView(session, params, reply, waiting);
      });
  client.onRequest<NoParams>("heatline/filters", [&](NoParams) {
    Json items = Json::array();
    for (const FilterChoice& choice : filterChoices(session.requireView().snapshot))
      items.push_back(
          {{"label", choice.label}, {"detail", choice.detail}, {"filter", filterOf(choice.filter)}});
    return Json{{"items", items}};
  });
  client.onSlowRequest<CompareParams>(
      "heatline/compare", [&](const CompareParams& params, const Reply& reply) {
        startComparing(session, params.paths, reply.stop(), replyingWithStatus(session, reply));
      });
  client.onSlowRequest<NoParams>("heatline/stopComparing", [&](NoParams, const Reply& reply) {
    stopComparing(session, reply.stop(), replyingWithStatus(session, reply));
  });

  session.viewListeners.emplace_back([&, told = Json()]() mutable {
    Json status = statusOf(session);
    if (status == told) return;
    if (session.capabilities.draws)
      client.notify("heatline/status", status);
    else if (status["state"] != told["state"])
      tellOfTrouble(session);
    told = std::move(status);
  });
  session.loop.every(std::chrono::milliseconds(200), [&] {
    if (client.isRunning()) session.reloads.poll();
  });
}

}  // namespace heatline::lsp
