#include "server/views/waits.h"

#include <fmt/format.h>

#include "resolver/heat/wakers.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

std::vector<Item> wakerItems(const ViewContext& view, const CallTarget& target, size_t limit) {
  const Heat* heat = view.snapshot.waits();
  std::vector<Item> items;
  if (heat == nullptr) return items;
  for (const Call& call : wakersOf(view.snapshot.symbolized(), *heat, {target.line, target.functions})) {
    if (limit != 0 && items.size() == limit) break;
    Item& item = items.emplace_back(functionItem(view, call.function, call.count));
    item.figure = weightLabel(static_cast<double>(call.count.weight), "nanoseconds");
    item.share = shareOf(call.count, heat->all);
    if (!call.lines.empty()) item.location = view.locationOf(call.lines.front().line);
    if (!item.location.code.empty() && !call.lines.empty())
      item.text = item.location.code;
    else if (call.via != noId<FunctionId>)
      item.via = functionLabel(view.snapshot.frames().functions[call.via].symbol);
  }
  return items;
}

std::string waitKindsLabel(const ViewContext& view, const CallTarget& target) {
  const Snapshot& snapshot = view.snapshot;
  const Heat* heat = snapshot.waits();
  if (heat == nullptr) return "";
  std::map<EventId, Count> kinds;
  forEachWaitOf(snapshot.symbolized(), *heat, {target.line, target.functions},
                [&](const Tally& tally) { kinds[tally.event] += tally.count; });
  std::vector<std::string> parts;
  for (const auto& [event, sum] : kinds) {
    const Count count = meanOf(sum, heat->runs);
    parts.push_back(fmt::format("{} {} in {} wait{}",
                                printable(snapshot.symbolized().profile.events[event].name),
                                weightLabel(static_cast<double>(count.weight), "nanoseconds"),
                                numberLabel(count.samples), count.samples == 1 ? "" : "s"));
  }
  return fmt::to_string(fmt::join(parts, " · "));
}

}  // namespace heatline
