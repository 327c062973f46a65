#include "resolver/heat/wakers.h"

#include <algorithm>
#include <map>

namespace heatline {
namespace {

/// Returns the frame that a waking stack counts for, and the function that this frame calls.
std::pair<Frame, FunctionId> wakingFrameOf(const StackWalk& walk, uint32_t node, const Frames& frames,
                                           const Heat& heat) {
  const StackWalk::Step leaf{node, 0, node};
  std::pair<Frame, FunctionId> best{walk.frameAt(leaf), noId<FunctionId>};
  FunctionId callee = noId<FunctionId>;
  for (std::optional step = leaf; step; step = walk.callerOf(*step)) {
    const Frame& frame = walk.frameAt(*step);
    if (frames.isOwn(frame, heat.ownFiles)) return {frame, callee};
    if (best.first.line == noId<LineId> && frame.line != noId<LineId>) best = {frame, callee};
    callee = frame.function;
  }
  return best;
}

}  // namespace

void forEachWaitOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                   const std::function<void(const Tally&)>& visit) {
  const StackTree& tree = symbolized.tree;
  const StackWalk::Steps steps = StackWalk(symbolized, heat).wherever(wanted);
  if (steps.empty()) return;
  std::vector<bool> isWaiting(tree.nodes.size());
  for (const StackWalk::Step& step : steps)
    if (!isWaiting[step.node])
      std::fill(isWaiting.begin() + step.node, isWaiting.begin() + tree.nodes[step.node].end, true);
  for (const auto& [key, count] : heat.waits)
    if (const auto [event, stack, waker] = key; isWaiting[tree.nodeOf[stack]])
      visit({event, {}, stack, count, waker});
}

std::vector<Call> wakersOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted) {
  const StackWalk walk(symbolized, heat);
  const StackTree& tree = symbolized.tree;
  std::map<StackId, Count> byStack;
  forEachWaitOf(symbolized, heat, wanted, [&](const Tally& tally) {
    if (tally.waker != noId<StackId>) byStack[tally.waker] += tally.count;
  });

  std::map<std::tuple<FunctionId, LineId, FunctionId>, Count> byFrame;
  for (const auto& [stack, count] : byStack) {
    const auto [frame, callee] = wakingFrameOf(walk, tree.nodeOf[stack], symbolized.frames, heat);
    byFrame[{frame.function, frame.line, callee}] += count;
  }
  std::vector<Call> calls;
  for (const auto& [key, sum] : byFrame) {
    const auto [function, line, callee] = key;
    Call& call =
        calls.emplace_back(Call{.function = function, .count = meanOf(sum, heat.runs), .via = callee});
    if (line != noId<LineId>) call.lines.push_back({line, call.count});
  }
  std::ranges::stable_sort(calls, std::greater(), [](const Call& call) { return call.count.weight; });
  return calls;
}

}  // namespace heatline
