#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/model/line_keys.h"
#include "server/views/call_target.h"
#include "server/views/changes.h"
#include "server/views/waits.h"

namespace heatline::lsp {
namespace {

Json optionalItemJson(const std::optional<Item>& item, const Session& session) {
  return item ? itemJson(*item, session) : Json();
}

Json callsJson(Session& session, const protocol::CallsParams& params, Direction direction) {
  constexpr size_t callLimit = 200;
  const ViewContext view = session.requireView();
  const CallTarget target = params.function.empty()
                                ? targetAt(view, session.activate(params.uri), *params.line + 1)
                                : targetNamed(view, params.function);
  const FunctionId hottest = *std::ranges::max_element(
      target.functions, {}, [&](FunctionId id) { return view.snapshot.heat.functions[id].total.weight; });
  Json json{{"title", (direction == Direction::Callers ? "Callers of " : "Callees of ") + target.title},
            {"function", view.snapshot.frames().keyOfInstances(hottest)},
            {"items", itemsJson(callItems(view, target, {direction, params.path, params.ownCode}, callLimit),
                                session)}};
  if (target.line != noId<LineId>) json["lineKey"] = keyOfLine(view.snapshot.frames(), target.line);
  if (direction == Direction::Callers && params.path.empty() && view.snapshot.waits() != nullptr)
    json["wakers"] = itemsJson(wakerItems(view, target, callLimit), session);
  return json;
}

}  // namespace

void addLists(Session& session) {
  using namespace protocol;
  Endpoint& client = session.client;
  for (const auto& [method, list] :
       {std::pair{"heatline/hotLines", &hotLines}, {"heatline/hotFunctions", &hotFunctions}})
    client.onRequest<ListParams>(method, [&, list = list](const ListParams& params) {
      const auto view = session.workspace.view();
      if (!view) return Json{{"items", Json::array()}};
      const Metric metric = view->snapshot.ranking(params.everything);
      return Json{
          {"title", std::string(metric == Metric::Own ? "your code, " : "all code, ") + labelOf(metric)},
          {"items", itemsJson(list(*view, params.everything, params.limit), session)}};
    });
  client.onRequest<NextHotLineParams>("heatline/nextHotLine", [&](const NextHotLineParams& params) {
    const uint32_t line = params.line ? *params.line + 1 : 0;
    return optionalItemJson(
        nextHotLine(session.requireView(), session.activate(params.uri), line, params.backwards), session);
  });
  client.onRequest<CallsParams>("heatline/callers", [&](const CallsParams& params) {
    return callsJson(session, params, Direction::Callers);
  });
  client.onRequest<CallsParams>("heatline/callees", [&](const CallsParams& params) {
    return callsJson(session, params, Direction::Callees);
  });
  client.onRequest<PositionParams>("heatline/hottestCallee", [&](const PositionParams& params) {
    return optionalItemJson(
        hottestCallee(session.requireView(), session.activate(params.uri), params.position.line + 1),
        session);
  });
  client.onRequest<ListParams>("heatline/changes", [&](const ListParams& params) {
    const auto view = session.workspace.view();
    const Changes found = view ? changes(*view, params.limit) : Changes();
    return Json{{"gains", itemsJson(found.gains, session)},
                {"losses", itemsJson(found.losses, session)},
                {"functionGains", itemsJson(found.functionGains, session)},
                {"functionLosses", itemsJson(found.functionLosses, session)},
                {"unmatched", itemsJson(found.unmatched, session)}};
  });
}

}  // namespace heatline::lsp
