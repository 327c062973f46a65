#include "resolver/heat/calls.h"

#include <algorithm>

namespace heatline {

std::vector<Call> callsOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                          Direction direction, std::span<const std::string> path) {
  const StackWalk walk(symbolized, heat);
  StackWalk::Steps steps = walk.next(walk.wherever(wanted), direction);
  for (const std::string& key : path) {
    StackWalk::Steps through;
    for (const StackWalk::Steps& group : walk.byFunction(steps))
      if (symbolized.frames.keyOf(walk.frameAt(group.front()).function) == key)
        through.insert(through.end(), group.begin(), group.end());
    steps = walk.next(through, direction);
  }

  std::vector<Call> calls;
  for (StackWalk::Steps& group : walk.byFunction(steps)) {
    Call call{walk.frameAt(group.front()).function, walk.samplesThrough(group)};
    std::vector<std::pair<int64_t, LineId>> lines;
    for (const StackWalk::Steps& onLine : walk.byLine(group))
      if (const LineId line = walk.frameAt(onLine.front()).line; line != noId<LineId>)
        lines.emplace_back(walk.samplesThrough(onLine).weight, line);
    std::ranges::sort(lines, std::greater());
    for (const auto& [weight, line] : lines) call.lines.push_back(line);

    // A caller's call was inlined if there is a frame inside it; a callee's, if there is one outside.
    std::erase_if(group, [&](const auto& step) {
      return direction == Direction::Callers ? step.depth == 0 : !walk.isInlined(step);
    });
    call.inlined = shareOf(walk.samplesThrough(group), call.count) > 0.5;
    calls.push_back(std::move(call));
  }
  std::ranges::stable_sort(calls, std::greater(), [](const Call& call) { return call.count.weight; });
  return calls;
}

}  // namespace heatline
