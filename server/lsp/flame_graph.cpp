#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "resolver/heat/flame.h"
#include "server/lsp/features.h"
#include "server/text/labels.h"
#include "server/views/summary.h"

namespace heatline::lsp {
namespace {

/// A flame graph's JSON, made once for each function and line that it names.
class FlameWriter {
public:
  FlameWriter(const Scene& scene, const Session& session, const std::vector<FlameNode>& nodes)
      : scene_(scene), session_(session), nodes_(nodes) {}

  Json write(size_t index) {
    const FlameNode& node = nodes_[index];
    Json json = index == 0 ? Json{{"name", "all"}} : identityOf(node);
    std::string title = fmt::format("{}{}: {}, {}, {}", json["name"].get<std::string>(),
                                    node.inlined ? " (inlined)" : "", percentLabel(scene_.share(node.count)),
                                    scene_.weightLabel(node.count), samplesLabel(node.count.samples));
    if (node.inlined) json["inlined"] = true;
    if (scene_.snapshot.baseline) {
      const bool isUntouched = index != 0 && scene_.snapshot.baseline->untouched.contains(
                                                 scene_.snapshot.frames().functions[node.function].symbol);
      const Change change = scene_.snapshot.changeOf(
          node.baseline, node.count, isUntouched ? Standing::Untouched : Standing::Reached, scene_.look);
      const auto now = static_cast<double>(node.count.weight);
      json["change"] = change.isReal
                           ? std::clamp(change.difference / std::max(now, now - change.difference), -1.0, 1.0)
                           : 0.0;
      if (change.isReal) title += ", " + scene_.snapshot.changeLabel(change, scene_.look);
    }
    json["title"] = std::move(title);
    json["value"] = node.count.weight;
    Json& children = json["children"] = Json::array();
    for (const size_t child : node.children) children.push_back(write(child));
    return json;
  }

private:
  const Json& identityOf(const FlameNode& node) {
    const auto [entry, isNew] = identities_.try_emplace({node.function, node.line});
    if (isNew) {
      const Frames& frames = scene_.snapshot.frames();
      entry->second = {{"name", functionLabel(frames.functions[node.function].symbol)},
                       {"function", frames.keyOf(node.function)}};
      const Spot hottest = scene_.spotOf(node.line);
      addSpot(entry->second, hottest.line ? hottest : scene_.spotOf(node.function), session_);
    }
    return entry->second;
  }

  const Scene& scene_;
  const Session& session_;
  const std::vector<FlameNode>& nodes_;
  std::map<std::pair<FunctionId, LineId>, Json> identities_;
};

}  // namespace

void addFlameGraph(Session& session) {
  session.client.onSlowRequest<protocol::FlameParams>(
      "heatline/flameGraph", [&](const protocol::FlameParams& params, const Reply& reply) {
        session.requireScene();
        const std::shared_ptr<const Snapshot> snapshot = session.loader.snapshot();
        session.runJob(
            "Flame graph", reply.stop(),
            [snapshot, direction = params.inverted ? Direction::Callers : Direction::Callees](const Job&) {
              const std::optional<Baseline>& baseline = snapshot->baseline;
              return flameGraph(snapshot->recording(), snapshot->heat, direction,
                                baseline ? baseline->run->recording.get() : nullptr,
                                baseline ? &baseline->heat : nullptr);
            },
            [&session, snapshot, reply](const std::vector<FlameNode>& nodes) {
              const Scene scene{*snapshot, session.sources, session.look};
              Json result{{"title", summaryOf(*snapshot)}};
              result["root"] = FlameWriter(scene, session, nodes).write(0);
              reply(result);
            },
            Session::failing(reply));
      });
}

}  // namespace heatline::lsp
