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

Json candidateJson(const AddressMeaning& meaning, const Snapshot* snapshot, Session& session) {
  Json frames = Json::array();
  for (const AddressMeaning::Frame& frame : meaning.frames) {
    const Spot spot = spotOf(frame, session);
    const bool inlined = &frame != &meaning.frames.back();
    Json& json =
        frames.emplace_back(Json{{"function", printable(readableName(frame.symbol))},
                                 {"label", functionLabel(frame.symbol) + (inlined ? " (inlined)" : "") +
                                               (spot.label.empty() ? "" : "  " + spot.label)}});
    addSpot(json, spot, session);
  }
  Json json{{"label", meaningLabel(meaning, snapshot)},
            {"object", meaning.object},
            {"address", wire::hexOf(meaning.address)},
            {"count", wire::of(samplesAt(meaning, snapshot))},
            {"frames", frames}};
  if (meaning.problem)
    json.update(
        {{"reason", codeOf(meaning.problem->reason)}, {"message", printable(meaning.problem->message())}});
  return json;
}

std::string explanationOf(const std::vector<AddressMeaning>& meanings, const Snapshot* snapshot) {
  std::string text;
  for (const AddressMeaning& meaning : meanings) {
    text += meaningLabel(meaning, snapshot) + "\n";
    for (const std::string& step : meaning.steps) text += "  " + printable(step) + "\n";
    for (const AddressMeaning::Frame& frame : meaning.frames)
      if (frame.file)
        text += fmt::format("  line: {}:{} in {}\n", printable(frame.file->path), frame.line,
                            functionLabel(frame.symbol));
    if (meaning.problem) text += "  " + printable(meaning.problem->message()) + "\n";
  }
  return text;
}

}  // namespace

Spot spotOf(const AddressMeaning::Frame& frame, Session& session) {
  if (!frame.file) return {};
  return heatline::spotOf(*frame.file, frame.line, frame.placed,
                          *session.sources.placementOf(*frame.file, session.look.showStale),
                          session.loader.selection().whereabouts.search.workspace);
}

void lookUpAddress(Session& session, const std::string& text, const std::optional<std::string>& binary,
                   const std::stop_token& cancel,
                   std::function<void(const std::vector<AddressMeaning>&, const Snapshot*)> done,
                   const Loader::Done& failed) {
  const Selection& selection = session.loader.selection();
  const std::shared_ptr<const Snapshot> snapshot = session.loader.snapshot();
  // With a profile, the binaries setting names stand-ins for its objects, and an address is first of all the
  // profile's.
  std::vector<std::filesystem::path> binaries =
      snapshot ? std::vector<std::filesystem::path>() : selection.whereabouts.search.binaries;
  if (binary) binaries = {expandedPath(*binary, selection)};
  session.runJob(
      "Looking up an address", cancel,
      [&resolver = session.resolver, &history = session.history, whereabouts = selection.whereabouts,
       snapshot, binaries, text](const Job& job) {
        const Environment environment = environmentFor(whereabouts, history, job);
        return resolver.addresses(binaries, snapshot ? &snapshot->recording() : nullptr, environment)(text);
      },
      [snapshot, done = std::move(done)](const std::vector<AddressMeaning>& meanings) {
        done(meanings, snapshot.get());
      },
      failed);
}

void addAddresses(Session& session) {
  using namespace protocol;
  session.client.onSlowRequest<ResolveParams>(
      "heatline/resolve", [&](const ResolveParams& params, const Reply& reply) {
        const auto answer = [&session, reply](const std::vector<AddressMeaning>& meanings,
                                              const Snapshot* snapshot) {
          Json candidates = Json::array();
          for (const AddressMeaning& meaning : meanings)
            candidates.push_back(candidateJson(meaning, snapshot, session));
          reply({{"frames", candidates[0]["frames"]}, {"candidates", candidates}});
        };
        lookUpAddress(session, *params.address, params.binary, reply.stop(), answer, Session::failing(reply));
      });
  session.client.onSlowRequest<ExplainParams>(
      "heatline/explain", [&](const ExplainParams& params, const Reply& reply) {
        if (!params.address)
          return reply({{"text", searchLogOf(session.requireScene().snapshot.recording(), true)}});
        const auto answer = [reply](const std::vector<AddressMeaning>& meanings, const Snapshot* snapshot) {
          reply({{"text", explanationOf(meanings, snapshot)}});
        };
        lookUpAddress(session, *params.address, params.binary, reply.stop(), answer, Session::failing(reply));
      });
}

}  // namespace heatline::lsp
