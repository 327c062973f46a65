#pragma once

#include <span>
#include <vector>

#include "resolver/code/control_flow.h"

namespace heatline::code {

/// A cycle of code that is entered only at its header. Instructions are given by their indexes.
struct NaturalLoop {
  size_t header = 0;
  /// In order, with those of inner loops.
  std::vector<size_t> instructions;
  /// The conditional jumps that leave the loop.
  std::vector<size_t> exits;
};

/// Returns the loops, outer ones first.
std::vector<NaturalLoop> naturalLoopsOf(const ControlFlowGraph& graph);

}  // namespace heatline::code
