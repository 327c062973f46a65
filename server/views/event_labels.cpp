#include "server/views/event_labels.h"

#include <fmt/format.h>

#include "resolver/heat/events.h"
#include "resolver/profile/event_name.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

std::vector<EventId> shownEventsOf(const Snapshot& snapshot) {
  std::vector<EventId> events{snapshot.heat.event};
  events.insert(events.end(), snapshot.moreEvents.begin(), snapshot.moreEvents.end());
  return events;
}

std::string eventCountLabel(const Event& event, const Count& count, const Count& all) {
  const std::string weight = weightLabel(static_cast<double>(count.weight), event.unit);
  std::string name = cutEnd(printable(EventName::parse(event.name).text()), 40);
  if (event.isWait) return fmt::format("{} {}", event.parts.empty() ? name : "waits", weight);
  if (measuresCpuTime(event) || event.unit == "nanoseconds")
    return fmt::format("{} {}", EventName::parse(event.name).isClock() || name == "cpu" ? "CPU" : name,
                       percentLabel(shareOf(count, all)));
  std::ranges::replace(name, '-', ' ');
  return fmt::format("{} {}", weight, name);
}

std::string ratioLabel(const EventRatio& ratio, const Snapshot& snapshot,
                       const std::function<Count(const Heat&)>& countOf) {
  const Count part = countOf(snapshot.heatOf(ratio.part)), whole = countOf(snapshot.heatOf(ratio.whole));
  if (std::min(part.samples, whole.samples) < enoughSamples) return "";
  const double quotient = shareOf(part, whole);
  return fmt::format("{} {}", ratio.isPercentage ? percentLabel(quotient) : fmt::format("{:.2f}", quotient),
                     printable(ratio.name));
}

std::string eventsLabel(const ViewContext& view, const std::function<Count(const Heat&)>& countOf) {
  const Snapshot& snapshot = view.snapshot;
  const std::vector<EventId> shown = shownEventsOf(snapshot);
  std::vector<std::string> parts;
  for (const EventId event : shown) {
    const Heat& heat = snapshot.heatOf(event);
    if (const Count count = countOf(heat);
        count && std::abs(shareOf(count, heat.all)) * 100 >= view.options.minPercent)
      parts.push_back(eventCountLabel(snapshot.symbolized().profile.events[event], count, heat.all));
  }
  for (const EventRatio& ratio : snapshot.ratios)
    if (!parts.empty() && std::ranges::count(shown, ratio.part) > 0)
      parts.push_back(ratioLabel(ratio, snapshot, countOf));
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " · "));
}

}  // namespace heatline
