#include "server/wire/flame.h"

#include <fmt/core.h>

#include "server/text/labels.h"

namespace heatline::wire {
namespace {

using Json = nlohmann::json;
using AddPlace = std::function<void(Json&, const SourceLocation&)>;

/// Writes a flame graph as JSON, and formats each function and line only once.
class FlameWriter {
public:
  FlameWriter(const ViewContext& view, const AddPlace& addPlace, const std::vector<FlameNode>& nodes)
      : view_(view), addPlace_(addPlace), nodes_(nodes) {}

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
      addPlace_(entry->second, hottest.line ? hottest : view_.locationOf(node.function));
    }
    return entry->second;
  }

  const ViewContext& view_;
  const AddPlace& addPlace_;
  const std::vector<FlameNode>& nodes_;
  std::map<std::pair<FunctionId, LineId>, Json> identities_;
};

}  // namespace

std::vector<FlameNode> flameNodesOf(const Snapshot& snapshot, const Comparison* comparison,
                                    Direction direction) {
  return comparison != nullptr ? comparison->flameGraph(direction)
                               : flameGraph(snapshot.symbolized(), snapshot.heat, direction);
}

Json flameJson(const ViewContext& view, const std::vector<FlameNode>& nodes, const AddPlace& addPlace) {
  return FlameWriter(view, addPlace, nodes).write(0, view.comparison != nullptr);
}

}  // namespace heatline::wire
