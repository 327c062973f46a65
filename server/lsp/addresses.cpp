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
  Json frames = Json::array();
  for (const ResolvedAddress::Frame& frame : resolved.frames) {
    const SourceLocation location = locationOf(frame, session);
    const bool inlined = &frame != &resolved.frames.back();
    Json& json =
        frames.emplace_back(Json{{"function", printable(readableName(frame.symbol))},
                                 {"label", functionLabel(frame.symbol) + (inlined ? " (inlined)" : "") +
                                               (location.label.empty() ? "" : "  " + location.label)}});
    addLocation(json, location, session);
  }
  Json json{{"label", addressLabel(resolved, snapshot)},
            {"object", resolved.object},
            {"address", wire::hexOf(resolved.address)},
            {"count", wire::of(samplesAt(resolved, snapshot))},
            {"frames", frames}};
  if (resolved.problem)
    json.update(
        {{"reason", codeOf(resolved.problem->reason)}, {"message", printable(resolved.problem->message())}});
  return json;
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

SourceLocation locationOf(const ResolvedAddress::Frame& frame, Session& session) {
  if (!frame.file) return {};
  return heatline::locationOf(*frame.file, frame.line, frame.placed,
                              *session.sources.placementOf(*frame.file, session.viewOptions.showStale),
                              session.reloads.selection().pathConfig.search.workspace);
}

void lookUpAddress(Session& session, const std::string& text, const std::optional<std::string>& binary,
                   const std::stop_token& cancel,
                   std::function<void(const std::vector<ResolvedAddress>&, const Snapshot*)> done,
                   const ReloadQueue::Done& failed) {
  const Selection& selection = session.reloads.selection();
  const std::shared_ptr<const Snapshot> snapshot = session.reloads.snapshot();
  // With a profile, the binaries setting names stand-ins for its objects, and an address is first of all the
  // profile's.
  std::vector<std::filesystem::path> binaries =
      snapshot ? std::vector<std::filesystem::path>() : selection.pathConfig.search.binaries;
  if (binary) binaries = {expandedPath(*binary, selection)};
  session.runJob(
      "Looking up an address", cancel,
      [&resolver = session.resolver, &history = session.history, pathConfig = selection.pathConfig, snapshot,
       binaries, text](const Job& job) {
        const Environment environment = environmentFor(pathConfig, history, job);
        return resolver.addresses(binaries, snapshot ? &snapshot->symbolized() : nullptr, environment)(text);
      },
      [snapshot, done = std::move(done)](const std::vector<ResolvedAddress>& answers) {
        done(answers, snapshot.get());
      },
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
