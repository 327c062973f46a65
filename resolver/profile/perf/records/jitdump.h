#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/profile/perf/records/cursor.h"
#include "resolver/profile/perf/records/v8_positions.h"
#include "resolver/profile/profile.h"
#include "resolver/support/range_index.h"

namespace heatline::perf {

/// What a runtime has written about the code that it generated.
class Jitdump {
public:
  /// Throws Error unless the bytes start as a jitdump. The records before any damage are kept.
  explicit Jitdump(std::string bytes);
  Jitdump(const Jitdump&) = delete;
  Jitdump& operator=(const Jitdump&) = delete;

  int32_t pid() const { return pid_; }
  bool isV8() const { return isV8_; }
  bool isDamaged() const { return isDamaged_; }
  bool hasMonotonicTimes() const { return hasMonotonicTimes_; }

  /// Returns the number of the code that had the address at `time`. Without a time, an address has code only
  /// if it never had other code.
  std::optional<size_t> codeAt(uint64_t address, std::optional<uint64_t> time) const;
  /// Returns the innermost first. Only V8's code has more than one.
  std::vector<RecordedFrame> framesAt(size_t code, uint64_t address) const;

private:
  struct LineEntry {
    uint64_t address;
    V8Positions::Position position;
    std::string_view file;
    /// In V8's optimised code, the function that the position is in, if that is known.
    const RecordedFrame* owner = nullptr;
  };
  struct Code {
    uint64_t time;
    AddressRange range;
    std::string_view name;
    /// An index into `lineTables_`, and the address that the code had when that table was written.
    size_t lines;
    uint64_t firstAddress;
  };

  std::vector<LineEntry> linesIn(Cursor fields, std::string_view script) const;
  void findOwnersInV8();

  std::string bytes_;
  int32_t pid_ = 0;
  bool isV8_ = false, isDamaged_ = false, hasMonotonicTimes_ = false;
  /// The first is empty.
  std::vector<std::vector<LineEntry>> lineTables_{1};
  std::vector<Code> codes_;
  RangeIndex<size_t> byAddress_;
  V8Positions positions_;
};

}  // namespace heatline::perf
