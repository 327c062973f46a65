#include "resolver/heat/calls.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heatline {
namespace {

/// Moves steps to their callers in the workspace's code, past any library frames.
class OwnCallers {
public:
  OwnCallers(const StackWalk& walk, const Frames& frames, const Heat& heat)
      : walk_(walk), frames_(frames), heat_(heat) {}

  /// A frame without a line is judged by its function's definition.
  bool isOwn(const StackWalk::Step& step) const {
    Frame frame = walk_.frameAt(step);
    if (frame.line == noId<LineId>) frame.line = frames_.functions[frame.function].definition;
    return frames_.isOwn(frame, heat_.ownFiles);
  }

  StackWalk::Steps next(const StackWalk::Steps& steps) {
    StackWalk::Steps callers;
    through_.clear();
    for (const StackWalk::Step& step : steps) {
      const StackWalk::Step last = lastBeforeOwnCode(step);
      const auto caller = walk_.callerOf({last.node, last.depth, step.counted});
      if (!caller) continue;
      callers.push_back(*caller);
      if (last.node != step.node || last.depth != step.depth)
        through_[walk_.frameAt(*caller).function][walk_.frameAt(last).function].push_back(*caller);
    }
    return callers;
  }

  /// Returns Call::via for one of the callers that next() last gave.
  FunctionId viaOf(const Call& call) {
    std::pair<Count, FunctionId> heaviest{{}, noId<FunctionId>};
    StackWalk::Steps folded;
    for (const auto& [callee, steps] : through_[call.function]) {
      folded.insert(folded.end(), steps.begin(), steps.end());
      if (const Count count = walk_.samplesThrough(steps); count.weight > heaviest.first.weight)
        heaviest = {count, callee};
    }
    return shareOf(walk_.samplesThrough(folded), call.count) > 0.5 ? heaviest.second : noId<FunctionId>;
  }

private:
  /// Returns the first frame from `step` outwards whose caller is in the workspace, or the outermost frame.
  StackWalk::Step lastBeforeOwnCode(StackWalk::Step step) {
    std::vector<uint32_t> passed;
    for (auto caller = walk_.callerOf(step); caller && !isOwn(*caller); caller = walk_.callerOf(step)) {
      step = *caller;
      if (step.depth != 0) continue;
      if (const auto known = lastFrom_.find(step.node); known != lastFrom_.end())
        step = known->second;
      else
        passed.push_back(step.node);
    }
    for (const uint32_t node : passed) lastFrom_[node] = step;
    return step;
  }

  const StackWalk& walk_;
  const Frames& frames_;
  const Heat& heat_;
  /// The results of lastBeforeOwnCode by node, which keep a library's recursion from taking quadratic time.
  std::unordered_map<uint32_t, StackWalk::Step> lastFrom_;
  /// The steps that passed library frames, by their caller and then by the library function that it calls.
  std::map<FunctionId, std::map<FunctionId, StackWalk::Steps>> through_;
};

StackWalk::Steps calleesPastParts(const StackWalk& walk, const StackWalk::Steps& from) {
  StackWalk::Steps callees, parts;
  for (const StackWalk::Step& step : walk.next(from, Direction::Callees))
    (walk.isSplitPart(step) ? parts : callees).push_back(step);
  std::ranges::copy(walk.next(parts, Direction::Callees), std::back_inserter(callees));
  return callees;
}

Call callOf(const StackWalk& walk, const StackWalk::Steps& group, Direction direction) {
  const auto samplesWhere = [&](auto holds) {
    StackWalk::Steps chosen;
    std::ranges::copy_if(group, std::back_inserter(chosen), holds);
    return walk.samplesThrough(std::move(chosen));
  };
  Call call{walk.frameAt(group.front()).function, walk.samplesThrough(group),
            samplesWhere([&](const auto& step) { return walk.isRestored(step); })};
  // A caller's call was inlined if there is a frame inside it; a callee's, if there is one outside.
  const Count inlined = samplesWhere([&](const auto& step) {
    return direction == Direction::Callers ? step.depth > 0 : walk.isInlined(step);
  });
  call.inlined = shareOf(inlined, call.count) > 0.5;
  for (const StackWalk::Steps& onLine : walk.byLine(group))
    if (const LineId line = walk.frameAt(onLine.front()).line; line != noId<LineId>)
      call.lines.push_back({line, walk.samplesThrough(onLine)});
  std::ranges::sort(call.lines, std::greater(),
                    [](const Call::OnLine& on) { return std::pair(on.count.weight, on.line); });
  return call;
}

}  // namespace

std::vector<Call> callsOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                          const CallQuery& query) {
  const StackWalk walk(symbolized, heat);
  OwnCallers own(walk, symbolized.frames, heat);
  // Without stacks, nothing tells on whose behalf a call was made, so each level starts anew.
  if (!symbolized.profile.calls.empty() && !query.path.empty())
    return callsOf(symbolized, heat, {noId<LineId>, functionsNamed(symbolized.frames, query.path.back())},
                   {query.direction});
  StackWalk::Steps steps = walk.wherever(wanted);
  const bool folds = query.ownCode && symbolized.profile.calls.empty() &&
                     query.direction == Direction::Callers &&
                     (std::ranges::any_of(steps, [&](const auto& step) { return own.isOwn(step); }) ||
                      !own.next(steps).empty());
  const auto next = [&](StackWalk::Steps from) {
    if (query.direction == Direction::Callees) return calleesPastParts(walk, from);
    for (StackWalk::Step& step : from)
      if (walk.isSplitPart(step)) step = *walk.callerOf(step);
    return folds ? own.next(from) : walk.next(from, Direction::Callers);
  };

  steps = next(steps);
  for (const std::string& key : query.path) {
    StackWalk::Steps through;
    for (const StackWalk::Steps& group : walk.byFunction(steps))
      if (symbolized.frames.keyOf(walk.frameAt(group.front()).function) == key)
        through.insert(through.end(), group.begin(), group.end());
    steps = next(through);
  }

  std::vector<Call> calls;
  for (const StackWalk::Steps& group : walk.byFunction(steps)) {
    Call& call = calls.emplace_back(callOf(walk, group, query.direction));
    if (folds) call.via = own.viaOf(call);
  }
  std::ranges::stable_sort(calls, std::greater(), [](const Call& call) { return call.count.weight; });
  return calls;
}

}  // namespace heatline
