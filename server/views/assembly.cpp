#include "server/views/assembly.h"

#include <fmt/core.h>

namespace heatline {

AssemblyQuery assemblyQueryFor(const ViewContext& view, const CallTarget& target) {
  const Snapshot& snapshot = view.snapshot;
  AssemblyQuery query;
  // Under recursion, a sample counts only for the target's outermost frame.
  uint32_t countedUntil = 0;
  for (const StackWalk::Step& step :
       StackWalk(snapshot.symbolized(), snapshot.heat).wherever({target.line, target.functions})) {
    const StackTree::Node& node = snapshot.symbolized().tree.nodes[step.node];
    const bool isOutermost = step.node >= countedUntil;
    query.locations.emplace_back(node.location, isOutermost ? snapshot.heat.passing[step.node].weight : 0);
    if (isOutermost) countedUntil = node.end;
  }
  return query;
}

AssemblyCounts countsOf(const Assembly& assembly, const Snapshot& snapshot) {
  AssemblyCounts counts;
  for (const Assembly::Instruction& instruction : assembly.instructions) {
    Count& count = counts.instructions.emplace_back();
    for (const LocationId location : instruction.locations) count += snapshot.heat.locations[location];
    counts.all += count;
  }
  for (const Assembly::Loop& loop : assembly.loops) {
    Count& count = counts.loops.emplace_back();
    for (const size_t index : loop.instructions) count += counts.instructions[index];
  }

  constexpr double notableShare = 0.1;
  const bool isTimer = snapshot.event().unit == "nanoseconds";
  counts.isLikelyCause.resize(assembly.instructions.size());
  for (size_t index = 1; index < assembly.instructions.size() && isTimer; ++index)
    counts.isLikelyCause[index - 1] = assembly.instructions[index].followsOnlyPrevious &&
                                      shareOf(counts.instructions[index], counts.all) >= notableShare;
  return counts;
}

SourceLocation locationOf(const ViewContext& view, const Assembly& assembly, const Assembly::Frame& frame) {
  return frame.file ? view.locationOf(assembly.files[*frame.file], {{}, frame.line, frame.placed})
                    : SourceLocation();
}

std::string vectorLabel(const Assembly::Loop& loop) {
  if (!loop.vectorBits) return "";
  return *loop.vectorBits == 0 ? "scalar" : fmt::format("{}-bit vectors", *loop.vectorBits);
}

}  // namespace heatline
