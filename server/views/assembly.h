#pragma once

#include "server/views/call_target.h"

namespace heatline {

/// Asks for the routines that hold the target's code, by how much of the target's total each has.
AssemblyQuery assemblyQueryFor(const ViewContext& view, const CallTarget& target);

/// The samples of an Assembly, by the indexes of its instructions and loops.
struct AssemblyCounts {
  Count all;
  std::vector<Count> instructions, loops;
  /// Whether the instruction probably caused the many samples of the next one. A timer interrupt waits for a
  /// slow instruction to end, and then sees the address after it.
  std::vector<bool> isLikelyCause;
};
AssemblyCounts countsOf(const Assembly& assembly, const Snapshot& snapshot);

/// Returns an empty location for a frame without a line.
SourceLocation locationOf(const ViewContext& view, const Assembly& assembly, const Assembly::Frame& frame);

/// "scalar" or "256-bit vectors", or empty if that is not known.
std::string vectorLabel(const Assembly::Loop& loop);

}  // namespace heatline
