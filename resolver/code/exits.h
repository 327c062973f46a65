#pragma once

#include <vector>

#include "resolver/code/instruction.h"
#include "resolver/support/range_index.h"

namespace heatline::code {

/// The ways out of a routine, other than its returns.
struct Exits {
  /// Its calls, and the jumps that are not known to stay in it.
  std::vector<Instruction> instructions;
  /// Whether all its bytes are instructions.
  bool isWhole = true;
  /// Whether its last instruction may go on to whatever follows, as in assembly.
  bool runsOn = false;
};

Exits exitsOf(const ElfImage& image, const AddressRange& routine);

}  // namespace heatline::code
