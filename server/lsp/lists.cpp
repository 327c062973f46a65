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

/// The items get their URIs on the loop.
struct CallLists {
  Json json;
  std::map<std::string, std::vector<Item>> lists;
};

CallLists callListsOf(const ViewContext& view, const protocol::CallsParams& params, const std::string& path,
                      Direction direction) {
  constexpr size_t callLimit = 200;
  const CallTarget target =
      params.function.empty() ? targetAt(view, path, *params.line + 1) : targetNamed(view, params.function);
  const FunctionId hottest = *std::ranges::max_element(
      target.functions, {}, [&](FunctionId id) { return view.snapshot.heat.functions[id].total.weight; });
  CallLists calls{
      Json{{"title", (direction == Direction::Callers ? "Callers of " : "Callees of ") + target.title},
           {"function", view.snapshot.frames().keyOfInstances(hottest)}}};
  calls.lists["items"] = callItems(view, target, {direction, params.path, params.ownCode}, callLimit);
  if (target.line != noId<LineId>) calls.json["lineKey"] = keyOfLine(view.snapshot.frames(), target.line);
  if (direction == Direction::Callers && params.path.empty() && view.snapshot.waits() != nullptr)
    calls.lists["wakers"] = wakerItems(view, target, callLimit);
  return calls;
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
  for (const auto& [method, direction] :
       {std::pair{"heatline/callers", Direction::Callers}, {"heatline/callees", Direction::Callees}})
    client.onSlowRequest<CallsParams>(
        method, [&, direction = direction](const CallsParams& params, const Reply& reply) {
          session.requireView();
          session.computeView(
              [params, direction, path = params.function.empty() ? session.activate(params.uri) : ""](
                  ViewSources& sources) { return callListsOf(*sources.view(), params, path, direction); },
              [&session, reply](CallLists calls) {
                for (const auto& [name, items] : calls.lists) calls.json[name] = itemsJson(items, session);
                reply(calls.json);
              },
              Session::failing(reply));
        });
  client.onSlowRequest<PositionParams>(
      "heatline/hottestCallee", [&](const PositionParams& params, const Reply& reply) {
        session.requireView();
        session.computeView(
            [path = session.activate(params.uri), line = params.position.line + 1](ViewSources& sources) {
              return hottestCallee(*sources.view(), path, line);
            },
            [&session, reply](const std::optional<Item>& item) { reply(optionalItemJson(item, session)); },
            Session::failing(reply));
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
