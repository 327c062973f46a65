#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <optional>
#include <string>

#include "resolver/profile/perf/records/attr.h"
#include "resolver/profile/perf/records/record.h"
#include "resolver/profile/profile.h"
#include "resolver/support/hash.h"

namespace heatline::perf {

/// The events of a recording, dummies included, and which of them a record belongs to.
class Events {
public:
  void add(const Attr& attr, Words ids);

  /// Names come from three places, and in a pipe may come before their event.
  void nameById(uint64_t id, std::string_view name);
  void nameByPlace(EventId event, std::string_view name);
  void nameTracepoint(uint64_t config, std::string_view name);

  const Table<EventId, Attr>& attrs() const { return attrs_; }
  Table<EventId, std::string> names() const;

  std::optional<EventId> withId(uint64_t id) const;
  std::optional<EventId> ownerOf(const Record& record) const;
  /// When a kernel's record happened. 0 is a record that takes effect where it stands in the file, as those
  /// do that perf makes up for what was running already.
  uint64_t timeOf(const Record& record) const;

private:
  Table<EventId, Attr> attrs_;
  tsl::robin_map<uint64_t, EventId, WordHash> byId_;
  size_t idsRead_ = 0;
  std::map<uint64_t, std::string> namesById_;
  std::map<EventId, std::string> namesByPlace_;
  std::map<uint64_t, std::string> tracepointNames_;
};

}  // namespace heatline::perf
