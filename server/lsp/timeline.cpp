#include "server/views/timeline.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "server/lsp/features.h"

namespace heatline::lsp {
namespace {

Json timelineJson(const Snapshot& snapshot, const protocol::TimelineParams& params) {
  const Timeline timeline = timelineOf(snapshot, spanOf(snapshot.symbolized().profile, {}, params.slices),
                                       params.slices, params.rows);
  const auto percentsOf = [](const std::vector<double>& levels) {
    std::vector<int> percents(levels.size());
    std::ranges::transform(levels, percents.begin(),
                           [](double level) { return static_cast<int>(std::ceil(level * 100)); });
    return percents;
  };
  Json rows = Json::array();
  for (const Timeline::Row& row : timeline.rows) {
    Json& json = rows.emplace_back(Json{{"label", row.label},
                                        {"detail", row.detail},
                                        {"sparkline", sparklineOf(row)},
                                        {"running", percentsOf(row.running)},
                                        {"waiting", percentsOf(row.waiting)}});
    if (row.tid) json["tid"] = *row.tid;
  }
  return {{"seconds", static_cast<double>(timeline.span.to) / 1e9}, {"rows", rows}};
}

}  // namespace

void addTimeline(Session& session) {
  session.client.onSlowRequest<protocol::TimelineParams>(
      "heatline/timeline", [&](const protocol::TimelineParams& params, const Reply& reply) {
        session.requireView();
        session.worker.submit([snapshot = session.workspace.shown.snapshot,
                               params](const std::stop_token&) { return timelineJson(*snapshot, params); },
                              [reply](const Json& json) { reply(json); }, Session::failing(reply));
      });
}

}  // namespace heatline::lsp
