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

/// Holds a recording's events, including dummy events, and finds the event that a record belongs to.
class Events {
public:
  void add(const Attr& attr, Words ids);

  /// Event names have three sources. In a pipe, a name may arrive before its event.
  void nameById(uint64_t id, std::string_view name);
  void nameByPlace(EventId event, std::string_view name);
  void nameTracepoint(uint64_t config, std::string_view name);
  void namePmu(uint32_t type, std::string_view name);

  const Table<EventId, Attr>& attrs() const { return attrs_; }
  Table<EventId, std::string> names() const;
  /// Whether any event has Attr::overwrites.
  bool overwrite() const { return overwrite_; }

  std::optional<EventId> withId(uint64_t id) const;
  /// An event has an id for each CPU. This returns 0 if records have none.
  uint64_t idOf(const Record& record) const;
  std::optional<EventId> ownerOf(const Record& record) const {
    return attrs_.size() == 1 ? EventId{0} : ownerAmongSeveral(record);
  }
  /// Returns the timestamp of a kernel record. 0 means that the record takes effect in file order, like the
  /// records that perf synthesizes for processes that were already running.
  uint64_t timeOf(const Record& record) const;

private:
  std::optional<EventId> ownerAmongSeveral(const Record& record) const;
  void nameKindsOfCore(Table<EventId, std::string>& names) const;

  Table<EventId, Attr> attrs_;
  tsl::robin_map<uint64_t, EventId, WordHash> byId_;
  size_t idsRead_ = 0;
  std::map<uint64_t, std::string> namesById_;
  std::map<EventId, std::string> namesByPlace_;
  std::map<uint64_t, std::string> tracepointNames_;
  std::map<uint32_t, std::string> pmuNames_;
  bool overwrite_ = false;
};

}  // namespace heatline::perf
