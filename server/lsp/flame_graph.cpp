#include "server/lsp/features.h"
#include "server/views/summary.h"
#include "server/wire/flame.h"

namespace heatline::lsp {

void addFlameGraph(Session& session) {
  session.client.onSlowRequest<protocol::FlameParams>(
      "heatline/flameGraph", [&](const protocol::FlameParams& params, const Reply& reply) {
        requireStacks(session.requireView().snapshot.symbolized().profile);
        const std::shared_ptr<const Snapshot> snapshot = session.workspace.shown.snapshot;
        const std::shared_ptr<const Comparison> comparison = session.workspace.shown.comparison;
        session.runJob(
            "Flame graph", reply.stop(),
            [snapshot, comparison, direction = params.inverted ? Direction::Callers : Direction::Callees](
                const Job&) { return wire::flameNodesOf(*snapshot, comparison.get(), direction); },
            [&session, snapshot, comparison, reply](const std::vector<FlameNode>& nodes) {
              const ViewContext view{*snapshot, comparison.get(), session.workspace.documents,
                                     session.workspace.viewOptions};
              Json result{{"title", joinedSummary(summaryOf(*snapshot, comparison.get()))}};
              result["root"] = wire::flameJson(view, nodes, [&](Json& frame, const SourceLocation& location) {
                addLocation(frame, location, session);
              });
              reply(result);
            },
            Session::failing(reply));
      });
}

}  // namespace heatline::lsp
