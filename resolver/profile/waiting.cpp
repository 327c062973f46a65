#include "resolver/profile/waiting.h"

#include "resolver/profile/limits.h"

namespace heatline {

void addWaitingEvent(Profile& profile) {
  Event waiting{
      .name = "waiting", .unit = "nanoseconds", .skid = Skid::None, .isWait = true, .isDerived = true};
  // `perf record --off-cpu` measures the same waits as switch records do.
  const bool hasSwitches =
      std::ranges::any_of(profile.events, [](const Event& event) { return event.isWait && event.isDerived; });
  for (const EventId id : profile.events.ids()) {
    const Event& event = profile.events[id];
    if (event.name == waiting.name) return;
    if (!event.isWait || event.isDerived != hasSwitches) continue;
    waiting.parts.push_back(id);
    waiting.stacks = event.stacks;
    waiting.lacksTimes |= event.lacksTimes;
  }
  if (waiting.parts.empty()) return;
  Count magnitude;
  for (const Tally& tally : profile.tallies)
    if (profile.events[tally.event].isWait) limits::addMagnitude(magnitude, tally.count);
  profile.events.add(std::move(waiting));
}

std::optional<EventId> waitingEventOf(const Profile& profile) {
  for (const EventId id : profile.events.ids())
    if (profile.events[id].isWait && !profile.events[id].parts.empty()) return id;
  return std::nullopt;
}

}  // namespace heatline
