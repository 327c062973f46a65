#pragma once

#include <functional>
#include <vector>

#include "resolver/core/range_index.h"
#include "resolver/dwarf/line_program.h"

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

  /// Sequences that do not start at an address that `isCode` are of discarded code, and are left out.
  LineIndex(const LineProgram& program, const std::function<bool(uint64_t)>& isCode);

  /// The row that each sequence has in force at `address`, by sequence.
  std::vector<Match> at(uint64_t address) const;
  /// The rows that start in `range`.
  std::vector<Match> startingIn(AddressRange range) const;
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
