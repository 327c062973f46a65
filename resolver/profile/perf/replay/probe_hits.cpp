#include "resolver/profile/perf/replay/probe_hits.h"

#include "resolver/core/variable.h"
#include "resolver/profile/perf/records/limits.h"

namespace heatline::perf {

void ProbeHits::findEvents() {
  const Table<EventId, Attr>& attrs = metadata_.events.attrs();
  if (const size_t seen = attrs.size() + metadata_.tracepoints.size();
      std::exchange(eventsSeen_, seen) == seen)
    return;
  for (const EventId event : attrs.ids())
    if (const Tracepoint* format = metadata_.tracepointOf(attrs[event]);
        format != nullptr && !marks_.contains(event))
      if (const auto name = ProbeName::parse(format->name)) {
        marks_[event] = builder_.recorded({.hasPosition = true, .probe = format->name});
        if (name->binary) binaries_.push_back(*name->binary);
      }
}

bool ProbeHits::areInBinary(std::string_view path) {
  findEvents();
  return !binaries_.empty() && std::ranges::count(binaries_, ProbeName::checksumOf(path)) > 0;
}

LocationId ProbeHits::take(EventId event, LocationId leaf, Words raw) {
  findEvents();
  const auto mark = marks_.find(event);
  Location location = builder_.profile().locations[leaf];
  if (mark == marks_.end() || builder_.profile().objects[location.object].kind != Object::Kind::File)
    return leaf;
  location.recorded = mark->second;
  const LocationId id = builder_.location(location);
  const Tracepoint& format = *metadata_.tracepointOf(metadata_.events.attrs()[event]);
  for (const TraceField& field : format.fields)
    if (!field.name.starts_with("common_") && field.name != "__probe_ip" &&
        !field.name.ends_with(guardEnding))
      addValue(format, field, raw, builder_.profile().fetched[id][field.name]);
  return id;
}

void ProbeHits::addValue(const Tracepoint& format, const TraceField& field, Words raw,
                         FetchedValues& values) {
  const auto count = [&](auto& times, const auto& value) {
    if (const auto known = times.find(value); known != times.end()) {
      ++known->second;
    } else if (times.size() < limits::probeValues && valuesKept_ < limits::allProbeValues) {
      times.emplace(value, 1);
      ++valuesKept_;
    } else {
      ++values.untracked;
    }
  };
  if (field.isString) {
    const auto text = field.stringIn(raw);
    text ? count(values.texts, text->substr(0, limits::probeTextLength)) : void(++values.failedReads);
    return;
  }
  const auto bits = field.numberIn(raw);
  const auto guard =
      bits == 0 ? std::ranges::find(format.fields, field.name + std::string(guardEnding), &TraceField::name)
                : format.fields.end();
  if (!bits || (guard != format.fields.end() && !guard->stringIn(raw))) {
    ++values.failedReads;
    return;
  }
  const auto number = static_cast<int64_t>(*bits);
  const auto isLess = [&](int64_t one, int64_t other) {
    return field.isSigned ? one < other : static_cast<uint64_t>(one) < static_cast<uint64_t>(other);
  };
  const auto [least, greatest] = values.range.value_or(std::pair(number, number));
  values.range = {std::min(least, number, isLess), std::max(greatest, number, isLess)};
  count(values.numbers, number);
}

}  // namespace heatline::perf
