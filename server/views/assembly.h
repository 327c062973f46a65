#pragma once

#include "server/views/call_target.h"

namespace heatline {

/// Asks for the routines that hold the target's code, by how much of the target's total each has.
AssemblyQuery assemblyQueryFor(const ViewContext& view, const CallTarget& target);
/// Asks for the routine with this Assembly::id.
AssemblyQuery assemblyQueryFor(const ViewContext& view, const std::string& id);

/// The samples of an Assembly, by the indexes of its instructions.
struct AssemblyCounts {
  Count all;
  /// `totals` also has the samples in an instruction's calls.
  std::vector<Count> instructions, totals;
  /// Whether the instruction probably caused the many samples of the next one.
  std::vector<bool> isLikelyCause;
  /// A sentence on why that is so. It is empty if no instruction is marked.
  std::string skidNote;

  /// By instruction: whether it is at most `reach` instructions away from a sample or a costly call.
  std::vector<bool> nearSamples(size_t reach) const;
};
AssemblyCounts countsOf(const Assembly& assembly, const Snapshot& snapshot);

/// How many instructions around those with samples do not fold away.
constexpr size_t usualAssemblyContext = 8;

/// The readable name of the routine, or its address.
std::string functionNameOf(const Assembly& assembly);

/// The instruction's text, with its target, the cost of its call, and its mark as a likely cause.
std::string instructionLabel(const Assembly& assembly, const AssemblyCounts& counts, size_t index,
                             const Snapshot& snapshot);

}  // namespace heatline
