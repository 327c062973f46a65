#include "server/views/addresses.h"

#include <nlohmann/json.hpp>

#include "resolver/names/demangle.h"
#include "server/lsp/features.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/summary.h"
#include "server/wire/wire.h"

namespace heatline::lsp {
namespace {

Json candidateJson(const ResolvedAddress& resolved, const Snapshot* snapshot, Session& session) {
  Json candidate = wire::of(resolved);
  candidate["label"] = addressLabel(resolved, snapshot);
  candidate["count"] = wire::of(samplesAt(resolved, snapshot));
  Json& frames = candidate["frames"];
  for (const ResolvedAddress::Frame& frame : resolved.frames) {
    const SourceLocation location = session.workspace.locationOf(frame);
    const bool inlined = &frame != &resolved.frames.back();
    Json& json =
        frames.emplace_back(Json{{"function", printable(readableName(frame.symbol))},
                                 {"label", functionLabel(frame.symbol) + (inlined ? " (inlined)" : "") +
                                               (location.label.empty() ? "" : "  " + location.label)}});
    addLocation(json, location, session);
  }
  return candidate;
}

std::string explanationOf(const std::vector<ResolvedAddress>& answers, const Snapshot* snapshot) {
  std::string text;
  for (const ResolvedAddress& resolved : answers) {
    text += addressLabel(resolved, snapshot) + "\n";
    for (const std::string& step : resolved.steps) text += "  " + printable(step) + "\n";
    for (const ResolvedAddress::Frame& frame : resolved.frames)
      if (frame.file)
        text += fmt::format("  line: {}:{} in {}\n", printable(frame.file->path), frame.line,
                            functionLabel(frame.symbol));
    if (resolved.problem) text += "  " + printable(resolved.problem->message()) + "\n";
  }
  return text;
}

}  // namespace

void lookUpAddress(Session& session, const std::string& text, const std::optional<std::string>& binary,
                   const std::stop_token& cancel,
                   std::function<void(const std::vector<ResolvedAddress>&, const Snapshot*)> done,
                   const ReloadQueue::Done& failed) {
  Workspace& workspace = session.workspace;
  const auto task = workspace.addressTask(binary ? std::optional(expandedPath(*binary, workspace.selection()))
                                                 : std::nullopt);
  session.runJob(
      "Looking up an address", cancel, [task, text](const Job& job) { return task(job)(text); },
      [snapshot = workspace.shown.snapshot, done = std::move(done)](
          const std::vector<ResolvedAddress>& answers) { done(answers, snapshot.get()); },
      failed);
}

void addAddresses(Session& session) {
  using namespace protocol;
  session.client.onSlowRequest<ResolveParams>(
      "heatline/resolve", [&](const ResolveParams& params, const Reply& reply) {
        const auto answer = [&session, reply](const std::vector<ResolvedAddress>& answers,
                                              const Snapshot* snapshot) {
          Json candidates = Json::array();
          for (const ResolvedAddress& resolved : answers)
            candidates.push_back(candidateJson(resolved, snapshot, session));
          reply({{"frames", candidates[0]["frames"]}, {"candidates", candidates}});
        };
        lookUpAddress(session, *params.address, params.binary, reply.stop(), answer, Session::failing(reply));
      });
  session.client.onSlowRequest<ExplainParams>(
      "heatline/explain", [&](const ExplainParams& params, const Reply& reply) {
        if (!params.address)
          return reply({{"text", searchLogOf(session.requireView().snapshot.symbolized(), true)}});
        const auto answer = [reply](const std::vector<ResolvedAddress>& answers, const Snapshot* snapshot) {
          reply({{"text", explanationOf(answers, snapshot)}});
        };
        lookUpAddress(session, *params.address, params.binary, reply.stop(), answer, Session::failing(reply));
      });
}

}  // namespace heatline::lsp
