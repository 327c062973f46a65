#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "resolver/heat/flame.h"
#include "server/lsp/features.h"
#include "server/text/labels.h"
#include "server/views/summary.h"

namespace heatline::lsp {
namespace {

/// Writes a flame graph as JSON, and formats each function and line only once.
class FlameWriter {
public:
  FlameWriter(const ViewContext& view, const Session& session, const std::vector<FlameNode>& nodes)
      : view_(view), session_(session), nodes_(nodes) {}

  /// Below a frame whose old cost is unknown, no path can be found in the baseline.
  Json write(size_t index, bool isCompared) {
    const FlameNode& node = nodes_[index];
    Json json = index == 0 ? Json{{"name", "all"}} : identityOf(node);
    std::string title = fmt::format("{}{}: {}, {}, {}", json["name"].get<std::string>(),
                                    node.inlined ? " (inlined)" : "", percentLabel(view_.share(node.count)),
                                    view_.weightLabel(node.count), samplesLabel(node.count.samples));
    if (node.inlined) json["inlined"] = true;
    const auto change = isCompared ? view_.comparison->changeOf(node, view_.options) : std::nullopt;
    if (change) {
      const auto now = static_cast<double>(node.count.weight);
      json["change"] =
          change->isReal ? std::clamp(change->difference / std::max(now, now - change->difference), -1.0, 1.0)
                         : 0.0;
      if (change->isReal) title += ", " + view_.changeLabel(*change);
    } else if (view_.comparison != nullptr) {
      title += ", unknown in the baseline";
    }
    json["title"] = std::move(title);
    json["value"] = node.count.weight;
    Json& children = json["children"] = Json::array();
    for (const size_t child : node.children) children.push_back(write(child, change.has_value()));
    return json;
  }

private:
  const Json& identityOf(const FlameNode& node) {
    const auto [entry, isNew] = identities_.try_emplace({node.function, node.line});
    if (isNew) {
      const Frames& frames = view_.snapshot.frames();
      entry->second = {{"name", functionLabel(frames.functions[node.function].symbol)},
                       {"function", frames.keyOf(node.function)}};
      const SourceLocation hottest = view_.locationOf(node.line);
      addLocation(entry->second, hottest.line ? hottest : view_.locationOf(node.function), session_);
    }
    return entry->second;
  }

  const ViewContext& view_;
  const Session& session_;
  const std::vector<FlameNode>& nodes_;
  std::map<std::pair<FunctionId, LineId>, Json> identities_;
};

}  // namespace

void addFlameGraph(Session& session) {
  session.client.onSlowRequest<protocol::FlameParams>(
      "heatline/flameGraph", [&](const protocol::FlameParams& params, const Reply& reply) {
        requireStacks(session.requireView().snapshot.symbolized().profile);
        const std::shared_ptr<const Snapshot> snapshot = session.workspace.shown.snapshot;
        const std::shared_ptr<const Comparison> comparison = session.workspace.shown.comparison;
        session.runJob(
            "Flame graph", reply.stop(),
            [snapshot, comparison,
             direction = params.inverted ? Direction::Callers : Direction::Callees](const Job&) {
              return comparison ? comparison->flameGraph(direction)
                                : flameGraph(snapshot->symbolized(), snapshot->heat, direction);
            },
            [&session, snapshot, comparison, reply](const std::vector<FlameNode>& nodes) {
              const ViewContext view{*snapshot, comparison.get(), session.workspace.documents,
                                     session.workspace.viewOptions};
              Json result{{"title", joinedSummary(summaryOf(*snapshot, comparison.get()))}};
              result["root"] = FlameWriter(view, session, nodes).write(0, comparison != nullptr);
              reply(result);
            },
            Session::failing(reply));
      });
}

}  // namespace heatline::lsp
