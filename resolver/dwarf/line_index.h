#pragma once

#include <functional>
#include <vector>

#include "resolver/dwarf/line_program.h"
#include "resolver/support/range_index.h"

namespace heatline::dwarf {

/// Finds the rows of a line table by address. It keeps a position every few dozen rows and decodes from
/// there, since a profile asks for few of the rows that a large program has.
class LineIndex {
public:
  /// Sequences are numbered in the order written. Several cover an address where a linker folded functions.
  struct Match {
    LineRow row;
    uint32_t sequence;
  };

  /// A sequence whose first address fails `isCode` describes discarded code, and is left out.
  LineIndex(const LineProgram& program, const std::function<bool(uint64_t)>& isCode);

  /// Returns the row in effect at `address` in each sequence that covers it, sorted by sequence.
  std::vector<Match> at(uint64_t address) const;
  /// Calls `visit(row, sequence)` for each row that starts in `range`, in table order within an address.
  template <class Visit>
  void forEachStartingIn(AddressRange range, Visit visit) const {
    runs_.forEachIn(range, [&](const auto& run) {
      const auto take = [&](const LineProgram::Position& next) {
        if (!run.range.contains(next.row.address) || next.row.address >= range.high || next.row.endsSequence)
          return false;
        if (next.row.address >= range.low) visit(next.row, run.value.sequence);
        return true;
      };
      if (take(run.value.first)) program_.scan(run.value.first, take);
    });
  }
  std::vector<AddressRange> coverage() const;

private:
  struct Run {
    LineProgram::Position first;
    uint32_t sequence;
  };

  LineProgram program_;
  RangeIndex<Run> runs_;
};

}  // namespace heatline::dwarf
