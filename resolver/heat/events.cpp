#include "resolver/heat/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "resolver/profile/event_name.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

using EventIds = std::vector<EventId>;

EventIds allEventsOf(const Profile& profile) {
  EventIds events;
  for (const EventId event : profile.events.ids()) events.push_back(event);
  return events;
}

/// Keeps the events that satisfy `isBetter`, unless none does.
template <class Predicate>
void prefer(EventIds& events, const Predicate& isBetter) {
  if (std::ranges::any_of(events, isBetter)) std::erase_if(events, [&](EventId id) { return !isBetter(id); });
}

/// By event: whether one of `events` is a sum that includes it.
std::vector<bool> partsOf(const Profile& profile, const EventIds& events) {
  std::vector<bool> isPart(profile.events.size());
  for (const EventId event : events)
    for (const EventId part : profile.events[event].parts) isPart[indexOf(part)] = true;
  return isPart;
}

void dropParts(const Profile& profile, EventIds& events) {
  const std::vector<bool> isPart = partsOf(profile, events);
  std::erase_if(events, [&](EventId event) { return isPart[indexOf(event)]; });
}

std::vector<std::string_view> namesOfEvents(const Profile& profile, const EventIds& events) {
  std::vector<std::string_view> names;
  for (const EventId event : events) names.push_back(profile.events[event].name);
  return names;
}

}  // namespace

Table<EventId, Count> eventTotals(const Profile& profile) {
  Table<EventId, Count> totals(profile.events.size());
  for (const Tally& tally : profile.tallies) totals[tally.event] += tally.count;
  for (const EventId event : profile.events.ids())
    for (const EventId part : profile.events[event].parts) totals[event] += totals[part];
  return totals;
}

bool measuresCpuTime(const Event& event) {
  const EventName name = EventName::parse(event.name);
  return name.isClock() || name.base == "cycles";
}

EventId defaultEvent(const Profile& profile) {
  const Table<EventId, Count> totals = eventTotals(profile);
  EventIds events = allEventsOf(profile);
  dropParts(profile, events);
  if (profile.preferredEvent)
    prefer(events, [&](EventId id) { return profile.includes(id, *profile.preferredEvent); });
  prefer(events, [&](EventId id) { return static_cast<bool>(totals[id]); });
  prefer(events, [&](EventId id) { return measuresCpuTime(profile.events[id]); });
  prefer(events, [&](EventId id) { return profile.events[id].isWait; });
  const auto best = std::ranges::min_element(events, {}, [&](EventId id) {
    return std::tuple(-totals[id].samples, std::string_view(profile.events[id].name));
  });
  return best == events.end() ? EventId{0} : *best;
}

EventId chooseEvent(const Profile& profile, const std::string& name) {
  if (name.empty()) return defaultEvent(profile);
  const EventIds all = allEventsOf(profile);
  for (const EventId id : all)
    if (profile.events[id].name == name) return id;

  const EventName wanted = EventName::parse(name);
  const auto nameOfEvent = [&](EventId id) { return EventName::parse(profile.events[id].name); };
  EventIds events = all;
  std::erase_if(events, [&](EventId id) {
    const EventName other = nameOfEvent(id);
    return other.base != wanted.base || (!wanted.pmu.empty() && other.pmu != wanted.pmu) ||
           (!wanted.modifiers.empty() && other.modifiers != wanted.modifiers);
  });
  // A name such as "cycles#3" stands for one event of one profile, so it must be exact.
  if (events.empty() || name.find('#') != name.npos)
    throw Error("the profile has no event called {}; it has {}", name,
                fmt::join(namesOfEvents(profile, all), ", "));

  const Table<EventId, Count> totals = eventTotals(profile);
  dropParts(profile, events);
  prefer(events, [&](EventId id) { return profile.events[id].plainName() == name; });
  prefer(events, [&](EventId id) { return nameOfEvent(id).modifiers == wanted.modifiers; });
  prefer(events, [&](EventId id) { return static_cast<bool>(totals[id]); });
  prefer(events, [&](EventId id) { return nameOfEvent(id).pmu == wanted.pmu; });
  if (events.size() > 1)
    throw Error("the event {} could be {}", name, fmt::join(namesOfEvents(profile, events), " or "))
        .withRemedy("name one of them");
  return events.front();
}

std::optional<EventId> matchingEvent(const Profile& profile, EventId event, const Profile& other) {
  const Event& wanted = profile.events[event];
  const EventName name = EventName::parse(wanted.name);
  // A run may happen to stay on one kind of core. That kind's event then stands for the whole processor.
  const bool isWhole = !name.isOfOneKindOfCore() || (eventTotals(profile)[event] &&
                                                     !partsOf(profile, allEventsOf(profile))[indexOf(event)]);
  EventIds events = allEventsOf(other);
  std::erase_if(events, [&](EventId id) {
    const EventName its = EventName::parse(other.events[id].name);
    return other.events[id].unit != wanted.unit ||
           (isWhole ? its.onAllCores() != name.onAllCores() : its != name);
  });
  dropParts(other, events);
  const Table<EventId, Count> totals = eventTotals(other);
  prefer(events, [&](EventId id) { return static_cast<bool>(totals[id]); });
  prefer(events, [&](EventId id) { return other.events[id].name == wanted.name; });
  return events.empty() ? std::nullopt : std::optional(events.front());
}

}  // namespace heatline
