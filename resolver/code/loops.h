#pragma once

#include <span>
#include <vector>

#include "resolver/code/disassembly.h"

namespace heatline::code {

/// A cycle of code that is entered only at its header. Instructions are given by their indexes.
struct NaturalLoop {
  size_t header = 0;
  /// In order, with those of inner loops.
  std::vector<size_t> instructions;
  /// The conditional jumps that leave the loop.
  std::vector<size_t> exits;
};

/// Returns the loops of a function that is entered at its first instruction, outer ones first. An indirect
/// jump without known cases is taken to lead to each block that nothing else leads to.
std::vector<NaturalLoop> naturalLoopsOf(std::span<const DisassembledInstruction> instructions);

}  // namespace heatline::code
