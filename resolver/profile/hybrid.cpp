#include "resolver/profile/hybrid.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "resolver/profile/event_name.h"
#include "resolver/profile/limits.h"

namespace heatline {
namespace {

/// Events that count the same thing, each on other cores.
struct CoreSet {
  std::vector<EventId> parts;
  /// The same event from a machine with one kind of core, or from an export, in a merged profile.
  std::optional<EventId> whole;
};

/// The key is the name, the unit, and a number that keeps the sets apart if an event was asked for twice.
using CoreSets = std::map<std::tuple<EventName, std::string, int>, CoreSet>;

CoreSets coreSetsOf(const Profile& profile) {
  CoreSets sets;
  std::map<std::pair<EventName, std::string>, int> seen;
  for (const EventId id : profile.events.ids()) {
    const Event& event = profile.events[id];
    const EventName name = EventName::parse(event.name);
    CoreSet& set = sets[{name.onAllCores(), event.unit, seen[{name, event.unit}]++}];
    if (name.isOfOneKindOfCore())
      set.parts.push_back(id);
    else
      set.whole = id;
  }
  std::erase_if(sets, [](const auto& entry) { return entry.second.parts.empty(); });
  return sets;
}

struct EventUse {
  /// The merged profiles in which the event has samples.
  std::set<uint32_t> runs;
  Count magnitude;
};

Table<EventId, EventUse> usesOfEvents(const Profile& profile) {
  Table<EventId, EventUse> uses(profile.events.size());
  for (const Tally& tally : profile.tallies) {
    uses[tally.event].runs.insert(profile.threads[tally.thread].run);
    limits::addMagnitude(uses[tally.event].magnitude, tally.count);
  }
  return uses;
}

/// Whether one recording has both `whole` and a part, whose sum would count the same cycles twice.
bool overlapsParts(EventId whole, const std::vector<EventId>& parts, const Table<EventId, EventUse>& uses) {
  return std::ranges::any_of(parts, [&](EventId part) {
    return std::ranges::any_of(uses[part].runs, [&](uint32_t run) { return uses[whole].runs.contains(run); });
  });
}

}  // namespace

void addHybridEvents(Profile& profile) {
  CoreSets sets = coreSetsOf(profile);
  if (sets.empty()) return;
  const Table<EventId, EventUse> uses = usesOfEvents(profile);
  std::set<std::string> names;
  for (const Event& event : profile.events) names.insert(event.name);

  for (auto& [key, set] : sets) {
    if (set.whole && !overlapsParts(*set.whole, set.parts, uses)) set.parts.push_back(*set.whole);
    // `perf script` text knows nothing of an event without samples, and must give the same events.
    std::erase_if(set.parts, [&](EventId part) { return uses[part].runs.empty(); });
    if (set.parts.size() < 2) continue;

    Event sum = profile.events[set.parts.front()];
    sum.parts = set.parts;
    sum.isDerived = true;
    const std::string name = sum.name = std::get<EventName>(key).text();
    for (int number = 2; !names.insert(sum.name).second; ++number)
      sum.name = fmt::format("{}#{}", name, number);
    Count magnitude;
    for (const EventId part : set.parts) {
      limits::addMagnitude(magnitude, uses[part].magnitude);
      if (profile.events[part].stacks != sum.stacks) sum.stacks = StackKind::Unknown;
      sum.lacksTimes |= profile.events[part].lacksTimes;
      sum.skid = std::max(sum.skid, profile.events[part].skid);
    }
    profile.events.add(std::move(sum));
  }
}

}  // namespace heatline
