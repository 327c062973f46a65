#include "resolver/heat/walk.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "resolver/support/hash.h"

namespace heatline {
namespace {

template <class Key>
std::vector<StackWalk::Steps> groupSteps(const StackWalk::Steps& steps, Key key) {
  std::vector<StackWalk::Steps> groups;
  tsl::robin_map<uint64_t, size_t, WordHash> groupOf;
  for (const StackWalk::Step& step : steps) {
    const auto [entry, isNew] = groupOf.try_emplace(indexOf(key(step)), groups.size());
    (isNew ? groups.emplace_back() : groups[entry->second]).push_back(step);
  }
  return groups;
}

}  // namespace

StackWalk::Steps StackWalk::wherever(const FrameChoice& wanted) const {
  const Frames& frames = symbolized_.frames;
  std::vector<uint8_t> isWanted(frames.functions.size());
  if (wanted.line == noId<LineId>)
    for (const FunctionId function : wanted.functions) isWanted[indexOf(function)] = 1;
  Steps steps;
  for (uint32_t index = 0; index < frames.all.size(); ++index) {
    const Frame& frame = frames.all[index];
    if (wanted.line != noId<LineId> ? frame.line != wanted.line : isWanted[indexOf(frame.function)] == 0)
      continue;
    const auto chain = std::ranges::upper_bound(frames.chains, index, {}, &Frames::Chain::first) - 1;
    for (const uint32_t node :
         symbolized_.tree.nodesAt(LocationId{static_cast<uint32_t>(chain - frames.chains.begin())}))
      if (heat_.passing[node]) steps.push_back({node, index - chain->first, node});
  }
  std::ranges::sort(steps, {}, &Step::node);
  return steps;
}

void StackWalk::addOutermost(uint32_t first, uint32_t end, Steps& steps) const {
  for (uint32_t node = first; node < end; node = symbolized_.tree.nodes[node].end)
    if (heat_.passing[node]) steps.push_back({node, static_cast<uint32_t>(framesOf(node).size() - 1), node});
}

StackWalk::Steps StackWalk::outermost() const {
  Steps steps;
  addOutermost(0, static_cast<uint32_t>(symbolized_.tree.nodes.size()), steps);
  return steps;
}

StackWalk::Steps StackWalk::innermost() const {
  Steps steps;
  for (uint32_t node = 0; node < heat_.ending.size(); ++node)
    if (heat_.ending[node]) steps.push_back({node, 0, node});
  return steps;
}

std::optional<StackWalk::Step> StackWalk::callerOf(const Step& step) const {
  if (isInlined(step)) return Step{step.node, step.depth + 1, step.counted};
  const uint32_t caller = symbolized_.tree.nodes[step.node].caller;
  return caller != StackTree::none ? std::optional(Step{caller, 0, step.counted}) : std::nullopt;
}

bool StackWalk::isSplitPart(const Step& step) const {
  if (isInlined(step) || !symbolized_.frames.chains[symbolized_.tree.nodes[step.node].location].isSplitPart)
    return false;
  // The rest of the function is inlined. Otherwise this is a recursion.
  const std::optional<Step> caller = callerOf(step);
  return caller && isInlined(*caller) && frameAt(*caller).function == frameAt(step).function;
}

StackWalk::Steps StackWalk::next(const Steps& steps, Direction direction) const {
  Steps moved;
  for (const Step& step : steps) {
    const StackTree::Node& node = symbolized_.tree.nodes[step.node];
    if (direction == Direction::Callees && step.depth > 0)
      moved.push_back({step.node, step.depth - 1, step.counted});
    else if (direction == Direction::Callees)
      addOutermost(step.node + 1, node.end, moved);
    else if (const auto caller = callerOf(step))
      moved.push_back(*caller);
  }
  return moved;
}

Count StackWalk::samplesThrough(Steps steps) const {
  if (!std::ranges::is_sorted(steps, {}, &Step::counted)) std::ranges::sort(steps, {}, &Step::counted);
  Count count;
  uint32_t countedUntil = 0;
  for (const Step& step : steps) {
    if (step.counted < countedUntil) continue;
    count += heat_.passing[step.counted];
    countedUntil = symbolized_.tree.nodes[step.counted].end;
  }
  return meanOf(count, heat_.runs);
}

Count StackWalk::samplesThrough(std::span<const LocationId> locations) const {
  Steps steps;
  for (const LocationId location : locations)
    for (const uint32_t node : symbolized_.tree.nodesAt(location))
      if (heat_.passing[node]) steps.push_back({node, 0, node});
  return samplesThrough(std::move(steps));
}

Count StackWalk::samplesEnding(const Steps& steps) const {
  Count count;
  for (const Step& step : steps) count += heat_.ending[step.counted];
  return meanOf(count, heat_.runs);
}

std::vector<StackWalk::Steps> StackWalk::byFunction(const Steps& steps) const {
  return groupSteps(steps, [&](const Step& step) { return frameAt(step).function; });
}

std::vector<StackWalk::Steps> StackWalk::byLine(const Steps& steps) const {
  return groupSteps(steps, [&](const Step& step) { return frameAt(step).line; });
}

}  // namespace heatline
