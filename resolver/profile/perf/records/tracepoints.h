#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "resolver/profile/perf/records/cursor.h"

namespace heatline::perf {

/// One field of a tracepoint's raw data.
struct TraceField {
  std::string name;
  uint32_t offset = 0, size = 0;
  bool isSigned = false;
  /// Whether the field holds the place and length of a string that follows the fixed fields.
  bool isString = false;

  /// Returns nothing if the data is too short, or the field is no number. A signed one is sign-extended.
  std::optional<uint64_t> numberIn(Words raw) const;
  /// Returns the bytes before the terminator, or nothing if the kernel could not read them.
  std::optional<std::string_view> stringIn(Words raw) const;
};

/// The layout of a tracepoint's raw data.
struct Tracepoint {
  /// Such as "sched:sched_switch".
  std::string name;
  std::vector<TraceField> fields;

  std::optional<uint64_t> numberIn(Words raw, std::string_view field) const;
};

/// By id, which is the config of their events.
using Tracepoints = std::map<uint64_t, Tracepoint>;

/// Adds the formats in a recording's tracing data. Returns false if that is damaged.
bool addTracepoints(std::string_view tracingData, Tracepoints& tracepoints);

}  // namespace heatline::perf
