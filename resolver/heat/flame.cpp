#include "resolver/heat/flame.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heatline {
namespace {

// Beyond these limits a browser stutters, and the extra nodes are too small to see.
constexpr double narrowestFlame = 0.0005;
constexpr size_t flameNodeLimit = 5'000, flameDepthLimit = 256;

/// A node that is wide enough to show, and is queued to be added.
struct FlameCandidate {
  size_t parent, depth;
  Count count;
  StackWalk::Steps steps, baselineSteps;
};

}  // namespace

std::vector<FlameNode> flameGraph(const SymbolizedProfile& symbolized, const Heat& heat, Direction direction,
                                  const FlameBaseline* baseline) {
  const StackWalk walk(symbolized, heat);
  const auto before =
      baseline != nullptr ? std::optional<StackWalk>({baseline->symbolized, baseline->heat}) : std::nullopt;
  const auto samples = [&](const StackWalk& in, const StackWalk::Steps& steps) {
    return direction == Direction::Callees ? in.samplesThrough(steps) : in.samplesEnding(steps);
  };
  const auto start = [&](const StackWalk& in) {
    return direction == Direction::Callees ? in.outermost() : in.innermost();
  };

  std::multimap<int64_t, FlameCandidate, std::greater<>> widestFirst;
  const auto offer = [&](size_t parent, size_t depth, const StackWalk::Steps& steps,
                         const StackWalk::Steps& baselineSteps) {
    std::unordered_map<FunctionId, StackWalk::Steps> byFunction;
    for (const StackWalk::Step& step : baselineSteps)
      byFunction[baseline->functions[before->frameAt(step).function]].push_back(step);
    for (StackWalk::Steps& group : walk.byFunction(steps)) {
      const Count count = samples(walk, group);
      if (shareOf(count, heat.all) < narrowestFlame) continue;
      const FunctionId function = walk.frameAt(group.front()).function;
      widestFirst.emplace(count.weight,
                          FlameCandidate{parent, depth, count, std::move(group), byFunction[function]});
    }
  };

  std::vector<FlameNode> nodes{{.count = heat.all}};
  // The root has no steps, and stands for all samples.
  const auto countRuns = [&](const FlameCandidate* candidate) {
    if (baseline == nullptr) return;
    for (const Heat* run : baseline->runs)
      nodes.back().runs.push_back(candidate != nullptr ? samples({symbolized, *run}, candidate->steps)
                                                       : run->all);
    for (const Heat* run : baseline->baselineRuns)
      nodes.back().baselineRuns.push_back(
          candidate != nullptr ? samples({baseline->symbolized, *run}, candidate->baselineSteps) : run->all);
  };
  countRuns(nullptr);
  offer(0, 1, start(walk), before ? start(*before) : StackWalk::Steps());
  while (!widestFirst.empty() && nodes.size() < flameNodeLimit) {
    const FlameCandidate next = std::move(widestFirst.extract(widestFirst.begin()).mapped());
    const std::vector<StackWalk::Steps> lines = walk.byLine(next.steps);
    const StackWalk::Step& hottest = std::ranges::max_element(lines, {}, [&](const auto& steps) {
                                       return samples(walk, steps).weight;
                                     })->front();
    nodes[next.parent].children.push_back(nodes.size());
    nodes.push_back(
        {walk.frameAt(hottest).function, walk.frameAt(hottest).line, walk.isInlined(hottest), next.count});
    countRuns(&next);
    if (next.depth < flameDepthLimit)
      offer(nodes.size() - 1, next.depth + 1, walk.next(next.steps, direction),
            before ? before->next(next.baselineSteps, direction) : StackWalk::Steps());
  }
  for (FlameNode& node : nodes)
    std::ranges::sort(node.children, {}, [&](size_t child) -> const std::string& {
      return symbolized.frames.functions[nodes[child].function].symbol;
    });
  return nodes;
}

void requireStacks(const Profile& profile) {
  if (!profile.calls.empty())
    throw Error("a {} profile has calls and no stacks, so it gives no flame graph", nameOf(profile.format));
}

}  // namespace heatline
