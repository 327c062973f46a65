#include "resolver/profile/perf/records/events.h"

#include <fmt/core.h>

#include <set>

#include "resolver/profile/event_name.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/perf/records/limits.h"
#include "resolver/support/error.h"

namespace heatline::perf {
namespace {

/// The one-word fields that lie between the time or id and the start (before) or end (after) of a record.
constexpr uint64_t beforeTime = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
constexpr uint64_t beforeId = beforeTime | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
constexpr uint64_t afterId = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr uint64_t afterTime = afterId | PERF_SAMPLE_ID;

/// Reads the time or id, which is near the start of a sample and near the end of any other record.
uint64_t commonField(const Record& record, const Attr& attr, uint64_t before, uint64_t after) {
  const bool isSample = record.type == PERF_RECORD_SAMPLE;
  const size_t distance = std::popcount(attr.sampleType & (isSample ? before : after));
  if (distance >= record.body.size()) return 0;
  return record.body[isSample ? distance : record.body.size() - 1 - distance];
}

}  // namespace

void Events::add(const Attr& attr, Words ids) {
  if (attrs_.size() == limits::events)
    throw Error("the recording has more than {} events, which is the limit", limits::events);
  idsRead_ += ids.size();
  if (idsRead_ > limits::perfEventIds)
    throw Error("the recording has more than {} event ids, which is the limit", limits::perfEventIds);
  const EventId event = attrs_.add(attr);
  overwrite_ |= attr.overwrites;
  for (size_t index = 0; index < ids.size(); ++index) byId_[ids[index]] = event;
}

void Events::nameById(uint64_t id, std::string_view name) {
  if (namesById_.size() < limits::events) namesById_[id] = name;
}

void Events::nameByPlace(EventId event, std::string_view name) {
  if (indexOf(event) < limits::events) namesByPlace_[event] = name;
}

void Events::nameTracepoint(uint64_t config, std::string_view name) {
  if (tracepointNames_.size() < limits::events) tracepointNames_[config] = name;
}

void Events::namePmu(uint32_t type, std::string_view name) {
  if (pmuNames_.size() < limits::events) pmuNames_[type] = name;
}

Table<EventId, std::string> Events::names() const {
  Table<EventId, std::string> names(attrs_.size());
  for (const auto& [event, name] : namesByPlace_)
    if (indexOf(event) < names.size()) names[event] = name;
  for (const auto& [id, name] : namesById_)
    if (const auto event = withId(id)) names[*event] = name;
  for (const EventId event : attrs_.ids()) {
    if (!names[event].empty()) continue;
    const Attr& attr = attrs_[event];
    const bool named = attr.type == PERF_TYPE_TRACEPOINT && tracepointNames_.contains(attr.config);
    names[event] = named ? tracepointNames_.at(attr.config) : defaultName(attr);
  }
  nameKindsOfCore(names);
  return names;
}

/// Some versions of perf give an event the same name on each kind of core, and an unfinished recording has no
/// names at all. Such events are named here as later versions would: "cpu_atom/cycles:P/".
void Events::nameKindsOfCore(Table<EventId, std::string>& names) const {
  std::map<std::string, std::set<uint32_t>> pmusByName;
  for (const EventId event : attrs_.ids())
    if (const uint32_t pmu = corePmuOf(attrs_[event]); pmu != 0)
      pmusByName[EventName::parse(names[event]).text()].insert(pmu);
  for (const EventId event : attrs_.ids()) {
    const uint32_t pmu = corePmuOf(attrs_[event]);
    const EventName name = EventName::parse(names[event]);
    if (pmu == 0 || !name.pmu.empty() || pmusByName[name.text()].size() < 2) continue;
    const auto known = pmuNames_.find(pmu);
    const bool hasTerms = names[event].find('/') != std::string::npos;
    names[event] =
        fmt::format("{}/{}/", known != pmuNames_.end() ? known->second : fmt::format("cpu_{}", pmu),
                    hasTerms ? name.text() : names[event]);
  }
}

std::optional<EventId> Events::withId(uint64_t id) const {
  const auto found = byId_.find(id);
  return found == byId_.end() ? std::nullopt : std::optional(found->second);
}

uint64_t Events::idOf(const Record& record) const {
  if (attrs_.empty()) return 0;
  // perf ensures that the id is at the same position for all events.
  const Attr& attr = attrs_[EventId{0}];
  if (attr.samples(PERF_SAMPLE_IDENTIFIER)) return commonField(record, attr, 0, 0);
  return attr.samples(PERF_SAMPLE_ID) ? commonField(record, attr, beforeId, afterId) : 0;
}

std::optional<EventId> Events::ownerAmongSeveral(const Record& record) const {
  if (attrs_.empty()) return std::nullopt;
  const uint64_t id = idOf(record);
  const std::optional<EventId> owner = withId(id);
  return owner || id != 0 ? owner : EventId{0};
}

uint64_t Events::timeOf(const Record& record) const {
  // Without sample_id_all, mmap records have no time, so all records must stay in file order.
  if (attrs_.empty() || !attrs_[EventId{0}].sampleIdAll) return 0;
  const Attr& attr = attrs_[ownerOf(record).value_or(EventId{0})];
  if (!attr.samples(PERF_SAMPLE_TIME)) return 0;
  const uint64_t time = commonField(record, attr, beforeTime, afterTime);
  return time == UINT64_MAX ? 0 : time;
}

}  // namespace heatline::perf
