#include "server/views/assembly.h"

#include <fmt/core.h>

#include "resolver/names/demangle.h"
#include "resolver/profile/event_name.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

/// Only perf.data says how exact its samples are. Other formats are judged by their event.
Skid likelySkidOf(const Event& event) {
  if (event.skid != Skid::Unknown) return event.skid;
  const EventName name = EventName::parse(event.name);
  return name.isClock() || name.base == "cpu" ? Skid::Timer : Skid::None;
}

AssemblySyntax syntaxOf(const ViewOptions& options) {
  return options.intelSyntax ? AssemblySyntax::Intel : AssemblySyntax::Att;
}

}  // namespace

AssemblyQuery assemblyQueryFor(const ViewContext& view, const std::string& id) {
  AssemblyQuery query{.syntax = syntaxOf(view.options), .routine = id};
  const Table<LocationId, Count>& counts = view.snapshot.heat.locations;
  for (const LocationId location : counts.ids())
    query.locations.emplace_back(location, counts[location].weight);
  return query;
}

AssemblyQuery assemblyQueryFor(const ViewContext& view, const CallTarget& target) {
  const Snapshot& snapshot = view.snapshot;
  AssemblyQuery query{.syntax = syntaxOf(view.options)};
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

std::vector<bool> AssemblyCounts::nearSamples(size_t reach) const {
  std::vector<bool> isNear(totals.size());
  for (size_t index = 0, until = 0; index < totals.size(); ++index)
    if (totals[index])
      for (until = std::max(until, index - std::min(index, reach));
           until < totals.size() && until <= index + reach; ++until)
        isNear[until] = true;
  return isNear;
}

AssemblyCounts countsOf(const Assembly& assembly, const Snapshot& snapshot) {
  AssemblyCounts counts;
  const StackWalk walk(snapshot.symbolized(), snapshot.heat);
  for (const Assembly::Instruction& instruction : assembly.instructions) {
    counts.all += counts.instructions.emplace_back(samplesAt(instruction.locations, snapshot.heat));
    // In a profile of calls, each call's cost also lies on its callee's first instruction.
    const bool isCallee = !snapshot.symbolized().profile.calls.empty() && counts.totals.empty();
    counts.totals.push_back(isCallee ? counts.instructions.back()
                                     : walk.samplesThrough(instruction.locations));
  }

  constexpr double notableShare = 0.1;
  const Skid skid = likelySkidOf(snapshot.event());
  counts.isLikelyCause.resize(assembly.instructions.size());
  for (size_t index = 1; index < assembly.instructions.size() && skid != Skid::None; ++index)
    if (assembly.instructions[index].followsOnlyPrevious &&
        shareOf(counts.instructions[index], counts.all) >= notableShare) {
      counts.isLikelyCause[index - 1] = true;
      counts.skidNote = skid == Skid::Timer ? "A timer's sample lands on the instruction after a slow one."
                                            : "These samples are not exact, and land at least one "
                                              "instruction late. An event with :pp avoids that.";
    }
  return counts;
}

std::string functionNameOf(const Assembly& assembly) {
  return assembly.symbol.empty() ? fmt::format("{:#x}", assembly.address) : readableName(assembly.symbol);
}

std::string instructionLabel(const Assembly& assembly, const AssemblyCounts& counts, size_t index,
                             const Snapshot& snapshot) {
  const Assembly::Instruction& instruction = assembly.instructions[index];
  std::string text = printable(instruction.text);
  if (!instruction.callee.empty()) text += "  <" + functionLabel(instruction.callee) + ">";
  if (instruction.jumpTarget) text += *instruction.jumpTarget <= instruction.address ? "  ↑" : "  ↓";
  // An interrupt gives any instruction a few samples in calls.
  const Count inCalls{0, counts.totals[index].weight - counts.instructions[index].weight};
  if (const double share = shareOf(inCalls, snapshot.heat.all);
      share >= 0.005 || (inCalls && !instruction.callee.empty()))
    text += fmt::format("  {} in calls", percentLabel(share));
  if (counts.isLikelyCause[index]) text += "  ◂ likely cause";
  return text;
}

}  // namespace heatline
