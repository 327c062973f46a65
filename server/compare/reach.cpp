#include "server/compare/reach.h"

#include <algorithm>

namespace heatline {
namespace {

/// The frames of the `reached` nodes and of their callers.
EditReach withCallers(const SymbolizedProfile& symbolized, const Heat& heat, std::vector<bool> reached) {
  const Frames& frames = symbolized.frames;
  const std::vector<StackTree::Node>& nodes = symbolized.tree.nodes;
  EditReach reach{std::vector<bool>(frames.lines.size()), std::vector<bool>(frames.functions.size())};
  for (size_t node = nodes.size(); node-- > 0;) {
    if (!reached[node] || !heat.passing[node]) continue;
    if (nodes[node].caller != StackTree::none) reached[nodes[node].caller] = true;
    for (const Frame& frame : frames.at(nodes[node].location)) {
      reach.functions[indexOf(frame.function)] = true;
      if (frame.line != noId<LineId>) reach.lines[indexOf(frame.line)] = true;
    }
  }
  return reach;
}

}  // namespace

EditReach reachOf(const SymbolizedProfile& symbolized, const Heat& heat, const std::vector<bool>& edited) {
  const Frames& frames = symbolized.frames;
  const auto isEdited = [&](const Frame& frame) { return edited[indexOf(frame.function)]; };
  std::vector<bool> recompiled(edited.size());
  for (const LocationId location : frames.chains.ids())
    if (std::ranges::any_of(frames.at(location), isEdited))
      recompiled[indexOf(frames.at(location).back().function)] = true;

  // Callers come before their callees.
  const std::vector<StackTree::Node>& nodes = symbolized.tree.nodes;
  std::vector<bool> reached;
  reached.reserve(nodes.size());
  for (const auto& [location, caller, end] : nodes)
    reached.push_back(recompiled[indexOf(frames.at(location).back().function)] ||
                      (caller != StackTree::none && reached[caller]));
  return withCallers(symbolized, heat, std::move(reached));
}

std::vector<bool> linesAbove(const SymbolizedProfile& symbolized, const Heat& heat,
                             const std::vector<bool>& lines) {
  std::vector<bool> reached(symbolized.tree.nodes.size());
  for (size_t node = 0; node < reached.size(); ++node) {
    const LineId line = symbolized.frames.at(symbolized.tree.nodes[node].location).front().line;
    reached[node] = heat.ending[node] && line != noId<LineId> && lines[indexOf(line)];
  }
  return withCallers(symbolized, heat, std::move(reached)).lines;
}

}  // namespace heatline
