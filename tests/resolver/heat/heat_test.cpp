#include "resolver/heat/heat.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "resolver/heat/calls.h"
#include "resolver/heat/flame.h"
#include "resolver/resolver.h"
#include "tests/resolver/unread_sources.h"
#include "tests/support/scratch.h"

namespace heatline {
namespace {

/// Functions below 3 are in the workspace. A function's lines are its number times 10, plus a little.
struct MadeFrame {
  int function, line;
  bool inlined;
  bool isOwn() const { return function < 3; }
};

struct MadeStack {
  /// Outermost first.
  std::vector<MadeFrame> frames;
  int64_t samples;
};

/// Few functions and deep stacks, so that most stacks recurse.
std::vector<MadeStack> madeStacks(unsigned seed) {
  std::mt19937 chance(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(chance() % limit); };
  std::vector<MadeStack> stacks(40);
  for (MadeStack& stack : stacks) {
    stack.samples = 1 + below(9);
    for (int left = 1 + below(7); left > 0; --left) {
      const int function = below(5);
      stack.frames.push_back(
          {function, function * 10 + 1 + below(2), !stack.frames.empty() && below(3) == 0});
    }
  }
  return stacks;
}

struct Summed {
  explicit Summed(const std::vector<MadeStack>& stacks, const SampleFilter& filter = {}) {
    std::string text;
    for (const MadeStack& stack : stacks) {
      for (const MadeFrame& frame : stack.frames)
        text += fmt::format("f{} ({}.c:{}){};", frame.function, frame.isOwn() ? "own" : "library", frame.line,
                            frame.inlined ? "_[i]" : "");
      text.back() = ' ';
      text += fmt::format("{}\n", stack.samples);
    }
    symbolized =
        Resolver(1).load({test::Scratch().write("stacks", text)}, false, {.sources = test::unreadSources()});
    heat = sumUp(*symbolized, EventId{0}, filter);
  }

  int numberOf(FunctionId id) const { return std::stoi(symbolized->frames.functions[id].symbol.substr(1)); }

  std::shared_ptr<const SymbolizedProfile> symbolized;
  Heat heat;
};

using SamplesBy = std::map<int, int64_t>;

/// Counts each stack once for each distinct key that `keysOf` finds in it.
template <class KeysOf>
SamplesBy countedByHand(const std::vector<MadeStack>& stacks, KeysOf keysOf) {
  SamplesBy counts;
  for (const MadeStack& stack : stacks)
    for (const int key : keysOf(stack.frames)) counts[key] += stack.samples;
  return counts;
}

std::set<int> keysFor(Count Sums::* sum, int MadeFrame::* key, const std::vector<MadeFrame>& frames) {
  std::set<int> keys;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    if (sum == &Sums::own && !frame->isOwn()) continue;
    keys.insert((*frame).*key);
    if (sum == &Sums::self || sum == &Sums::own || (sum == &Sums::withInlined && !frame->inlined)) break;
  }
  return keys;
}

}  // namespace

TEST_CASE("each sum counts a sample once for a line or a function, whatever recurses") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const std::vector<MadeStack> stacks = madeStacks(seed);
    const Summed summed(stacks);
    const Frames& frames = summed.symbolized->frames;
    for (const auto sum : {&Sums::self, &Sums::withInlined, &Sums::total, &Sums::own}) {
      SamplesBy lines, functions;
      for (const LineId id : frames.lines.ids())
        if (const Count& count = summed.heat.lines[id].*sum)
          lines[static_cast<int>(frames.lines[id].number)] = count.samples;
      for (const FunctionId id : frames.functions.ids())
        if (const Count& count = summed.heat.functions[id].*sum)
          functions[summed.numberOf(id)] = count.samples;
      CHECK(lines ==
            countedByHand(stacks, [&](const auto& stack) { return keysFor(sum, &MadeFrame::line, stack); }));
      CHECK(functions == countedByHand(stacks, [&](const auto& stack) {
              return keysFor(sum, &MadeFrame::function, stack);
            }));
    }
  }
}

TEST_CASE("callers and callees count a sample once, also one step further along a path") {
  for (unsigned seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    const std::vector<MadeStack> stacks = madeStacks(seed);
    const Summed summed(stacks);
    const Frames& frames = summed.symbolized->frames;
    for (const Direction direction : {Direction::Callers, Direction::Callees})
      for (const std::vector<std::string>& path :
           {std::vector<std::string>(), {frames.keyOf(functionsNamed(frames, "f2").at(0))}}) {
        SamplesBy found;
        const std::vector<FunctionId> subject = functionsNamed(summed.symbolized->frames, "f1");
        for (const Call& call :
             callsOf(*summed.symbolized, summed.heat, {.functions = subject}, {direction, path}))
          found[summed.numberOf(call.function)] = call.count.samples;
        const SamplesBy expected = countedByHand(stacks, [&](std::vector<MadeFrame> frames) {
          if (direction == Direction::Callers) std::ranges::reverse(frames);
          std::set<int> next;
          for (size_t at = 0; at + path.size() + 1 < frames.size(); ++at)
            if (frames[at].function == 1 && (path.empty() || frames[at + 1].function == 2))
              next.insert(frames[at + path.size() + 1].function);
          return next;
        });
        CHECK(found == expected);
      }
  }
}

TEST_CASE("a filter through a function keeps exactly the stacks that have it") {
  const std::vector<MadeStack> stacks = madeStacks(1);
  const SamplesBy totals = countedByHand(
      stacks, [](const auto& stack) { return keysFor(&Sums::total, &MadeFrame::function, stack); });
  CHECK(Summed(stacks, {.function = "f3"}).heat.all.samples == totals.at(3));
}

TEST_CASE("a flame graph's node has the samples of the stacks that start with its path") {
  const std::vector<MadeStack> stacks = madeStacks(2), before = madeStacks(3);
  const Summed summed(stacks), baseline(before);
  for (const Direction direction : {Direction::Callees, Direction::Callers}) {
    const auto startingWith = [&](const std::vector<MadeStack>& all, const std::vector<int>& path) {
      return countedByHand(all, [&](std::vector<MadeFrame> frames) {
        if (direction == Direction::Callers) std::ranges::reverse(frames);
        frames.resize(std::min(frames.size(), path.size()));
        return std::ranges::equal(frames, path, {}, &MadeFrame::function) ? std::set{0} : std::set<int>();
      })[0];
    };
    Table<FunctionId, FunctionId> partners(baseline.symbolized->frames.functions.size(), noId<FunctionId>);
    for (const FunctionId old : partners.ids())
      for (const FunctionId now : summed.symbolized->frames.functions.ids())
        if (baseline.numberOf(old) == summed.numberOf(now)) partners[old] = now;
    const FlameBaseline compared{
        *baseline.symbolized, baseline.heat, {&summed.heat}, {&baseline.heat}, partners};
    const std::vector<FlameNode> nodes = flameGraph(*summed.symbolized, summed.heat, direction, &compared);
    REQUIRE(nodes.size() > 40);
    std::vector<std::vector<int>> paths(nodes.size());
    for (size_t index = 0; index < nodes.size(); ++index) {
      CHECK(nodes[index].count.samples == startingWith(stacks, paths[index]));
      CHECK(nodes[index].baselineRuns.at(0).samples == startingWith(before, paths[index]));
      for (const size_t child : nodes[index].children)
        (paths[child] = paths[index]).push_back(summed.numberOf(nodes[child].function));
    }
  }
}

}  // namespace heatline
