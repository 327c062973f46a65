#include "server/model/ratios.h"

#include <map>

#include "resolver/profile/event_name.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

/// Returns the event that `part` is divided by, or nothing.
std::string wholeOfEvent(std::string_view part) {
  if (part == "instructions") return "cycles";
  if (part == "cache-misses") return "cache-references";
  if (part == "branch-misses") return "branches";
  // As in "L1-dcache-load-misses" and "L1-dcache-loads".
  return text::dropSuffix(part, "-misses") ? std::string(part) + "s" : "";
}

}  // namespace

std::vector<EventRatio> ratiosOf(const Profile& profile) {
  std::map<EventName, EventId> events;
  for (const EventId id : profile.events.ids()) events.emplace(EventName::parse(profile.events[id].name), id);
  std::vector<EventRatio> ratios;
  for (const auto& [name, part] : events) {
    const auto whole = events.find({name.pmu, wholeOfEvent(name.base), name.modifiers});
    if (whole == events.end() || (name.isOfOneKindOfCore() && events.contains(name.onAllCores()))) continue;
    std::string label = name.base;
    if (const size_t dash = label.rfind('-'); dash != label.npos) label[dash] = ' ';
    ratios.push_back(
        {part, whole->second, name.base == "instructions" ? "IPC" : label, name.base != "instructions"});
  }
  return ratios;
}

}  // namespace heatline
