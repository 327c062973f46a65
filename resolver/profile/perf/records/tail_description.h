#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

/// With `--overwrite` or `--tail-synthesize`, perf describes the running processes when the recording ends,
/// in records without a time. This tells since when such a record has been true: since its process's last
/// fork or exec, and since the last record that put something at its address.
class TailDescription {
public:
  /// Takes the records that have a time, in any order.
  void note(const Record& record, uint64_t time);
  /// Returns 0 for a record that was true from the start.
  uint64_t timeFor(const Record& record) const;

private:
  /// A pid, or -1 for the kernel, and an address.
  using Place = std::pair<int32_t, uint64_t>;
  static std::optional<Place> placeOf(const Record& record);

  struct Start {
    uint64_t time = 0;
    bool isExec = false;
  };
  std::map<int32_t, Start> starts_;
  std::map<Place, uint64_t> lastChanges_;
};

}  // namespace heatline::perf
