#include "resolver/heat/hottest.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace heatline {
namespace {

/// Whether a stack enters an interrupt or a signal handler through this function. A page fault is neither:
/// the instruction caused it.
bool entersInterrupt(std::string_view symbol) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"asm_sysvec_", "sysvec_", "el0t_64_irq", "el0t_64_fiq", "el1h_64_irq", "el1h_64_fiq", "el0_irq",
       "el1_irq", "decrementer_common", "hardware_interrupt_common", "__kernel_sigtramp"});
  static constexpr auto names = std::to_array<std::string_view>(
      {"asm_common_interrupt", "asm_spurious_interrupt", "asm_exc_nmi", "fred_extint", "common_interrupt",
       "ret_from_intr", "retint_user", "apic_timer_interrupt", "reschedule_interrupt", "irq_work_interrupt",
       "call_function_interrupt", "call_function_single_interrupt", "__irq_svc", "__irq_usr",
       "ext_int_handler", "io_int_handler", "__restore_rt", "__kernel_rt_sigreturn"});
  return std::ranges::count(names, symbol) > 0 ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return symbol.starts_with(prefix); });
}

/// An OpenMP runtime calls the body of a parallel region, which has the name of the function around it.
bool entersParallelRegion(std::string_view symbol) {
  return symbol.starts_with("GOMP_") || symbol.starts_with("__kmp");
}

/// Walks from frames to their callees.
class Descent {
public:
  using Step = StackWalk::Step;
  using Steps = StackWalk::Steps;

  struct Callee {
    FunctionId function;
    Count count;
    Steps steps;
  };

  Descent(const SymbolizedProfile& symbolized, const Heat& heat)
      : walk(symbolized, heat), symbolized_(symbolized), heat_(heat) {}

  /// The first frames below `steps` that are not `passed`, by function, the most expensive first.
  std::vector<Callee> calleesOf(Steps steps, const std::function<bool(const Step&)>& passed) const {
    Steps reached;
    std::unordered_set<uint64_t> visited;
    while (!steps.empty())
      for (const Step& step : walk.next(std::exchange(steps, {}), Direction::Callees)) {
        if (!passed(step))
          reached.push_back(step);
        else if (visited.insert(uint64_t{step.node} << 32 | step.depth).second)
          steps.push_back(step);
      }
    std::vector<Callee> callees;
    for (Steps& group : walk.byFunction(reached))
      if (const FunctionId function = walk.frameAt(group.front()).function;
          !entersInterrupt(symbolized_.frames.functions[function].symbol))
        callees.push_back({function, walk.samplesThrough(group), std::move(group)});
    std::ranges::stable_sort(callees, std::greater(),
                             [](const Callee& callee) { return callee.count.weight; });
    return callees;
  }

  /// gcc splits a part off a function and may inline it back, which is no call.
  bool isOwnPart(const Step& step) const {
    return walk.isSplitPart(step) ||
           (walk.isInlined(step) &&
            walk.frameAt({step.node, step.depth + 1, step.counted}).function == walk.frameAt(step).function);
  }

  HotCall callOf(const Callee& callee) const {
    HotCall call{callee.function, callee.count};
    const auto isMost = [&](const Steps& some) {
      return shareOf(walk.samplesThrough(some), call.count) > 0.5;
    };
    Steps inlined = callee.steps;
    std::erase_if(inlined, [&](const Step& step) { return !walk.isInlined(step); });
    call.inlined = isMost(inlined);

    Recursion recursion = recursionOf(callee);
    call.recursive = isMost(recursion.calls);
    std::map<LineId, int64_t> weights;
    if (call.recursive)
      weights = std::move(recursion.innermost);
    else
      for (const Steps& onLine : walk.byLine(callee.steps))
        weights[walk.frameAt(onLine.front()).line] = walk.samplesThrough(onLine).weight;
    for (const auto& [line, weight] : weights)
      if (line != noId<LineId>) call.lines.push_back(line);
    std::ranges::stable_sort(call.lines, std::greater(), [&](LineId line) { return weights[line]; });
    return call;
  }

  const StackWalk walk;

private:
  struct Recursion {
    /// The callee's frames that have another frame of its function above them.
    Steps calls;
    /// The weight of its samples, by the line of the function's innermost frame.
    std::map<LineId, int64_t> innermost;
  };

  Recursion recursionOf(const Callee& callee) const {
    const auto outerFirst = [](const Step& step) { return std::pair(step.node, ~step.depth); };
    Steps called = callee.steps, all = walk.wherever({.functions = {&callee.function, 1}});
    std::ranges::sort(called, {}, outerFirst);
    std::ranges::sort(all, {}, outerFirst);

    struct Running {
      Step step;
      /// Whether it is one of the callee's frames, or lies below one.
      bool counts;
    };
    std::vector<Running> running;
    Recursion recursion;
    for (const Step& step : all) {
      while (!running.empty() && symbolized_.tree.nodes[running.back().step.node].end <= step.node)
        running.pop_back();
      const bool isCalled = std::ranges::binary_search(called, outerFirst(step), {}, outerFirst);
      const bool isBelow = !running.empty() && running.back().counts;
      const int64_t weight = heat_.passing[step.node].weight;
      if (isCalled && !running.empty() && !isOwnPart(step)) recursion.calls.push_back(step);
      if (isCalled || isBelow) recursion.innermost[walk.frameAt(step).line] += weight;
      if (isBelow) recursion.innermost[walk.frameAt(running.back().step).line] -= weight;
      running.push_back({step, isCalled || isBelow});
    }
    return recursion;
  }

  const SymbolizedProfile& symbolized_;
  const Heat& heat_;
};

}  // namespace

std::vector<HotCall> hottestCallsOf(const SymbolizedProfile& symbolized, const Heat& heat,
                                    const FrameChoice& wanted) {
  constexpr size_t most = 32;
  const Descent descent(symbolized, heat);
  std::vector<HotCall> calls;
  for (const auto& callee :
       descent.calleesOf(descent.walk.wherever(wanted), [](const auto&) { return false; }))
    if (calls.size() < most) calls.push_back(descent.callOf(callee));
  return calls;
}

std::vector<HotCall> hottestPathOf(const SymbolizedProfile& symbolized, const Heat& heat,
                                   const FrameChoice& wanted) {
  constexpr size_t longest = 24;
  // Below this share of its caller, a callee is not where the caller's time goes.
  constexpr double smallest = 0.05;
  const Descent descent(symbolized, heat);
  StackWalk::Steps steps = descent.walk.wherever(wanted);
  Count count = descent.walk.samplesThrough(steps);
  std::vector<FunctionId> entered(wanted.functions.begin(), wanted.functions.end()), cycle;
  std::vector<HotCall> path;
  while (path.size() < longest) {
    const auto callees = descent.calleesOf(steps, [&](const StackWalk::Step& step) {
      return descent.isOwnPart(step) || std::ranges::count(cycle, descent.walk.frameAt(step).function) > 0;
    });
    if (callees.empty() || shareOf(callees.front().count, count) < smallest) break;
    const Descent::Callee& hottest = callees.front();
    path.push_back(descent.callOf(hottest));
    const auto again = std::ranges::find(entered, hottest.function);
    const bool isRegion =
        path.size() > 1 &&
        entersParallelRegion(symbolized.frames.functions[path[path.size() - 2].function].symbol);
    path.back().recursive = again != entered.end() && !isRegion;
    if (path.back().recursive) {
      cycle.insert(cycle.end(), again, entered.end());
      continue;
    }
    cycle.clear();
    entered.push_back(hottest.function);
    steps = hottest.steps;
    count = hottest.count;
  }
  return path;
}

}  // namespace heatline
