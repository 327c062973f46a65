#include "resolver/heat/heat.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "resolver/names/demangle.h"
#include "resolver/names/name_pattern.h"
#include "resolver/support/error.h"
#include "resolver/support/prefetch.h"

namespace heatline {
namespace {

/// By node: whether its stack has a frame of one of the functions, or on one of the lines.
std::vector<bool> stacksThrough(const SymbolizedProfile& symbolized, std::span<const std::string> functions,
                                std::span<const LineId> lines = {}) {
  const Frames& frames = symbolized.frames;
  std::vector<bool> wanted(frames.functions.size()), through;
  for (const std::string& name : functions)
    if (!name.starts_with('@'))
      for (const FunctionId function : functionsNamed(frames, name)) wanted[indexOf(function)] = true;
  for (const StackTree::Node& node : symbolized.tree.nodes)
    through.push_back((node.caller != StackTree::none && through[node.caller]) ||
                      std::ranges::any_of(frames.at(node.location), [&](const Frame& frame) {
                        return wanted[indexOf(frame.function)] || std::ranges::count(lines, frame.line) > 0;
                      }));
  return through;
}

void countEndings(const SymbolizedProfile& symbolized, const SampleFilter& filter, Heat& heat) {
  heat.ending.resize(symbolized.tree.nodes.size());
  forEachTally(symbolized, heat.event, filter, [&](const Tally& tally) {
    heat.ending[symbolized.tree.nodeOf[tally.stack]] += tally.count;
    heat.all += tally.count;
    if (symbolized.profile.events[heat.event].isWait)
      heat.waits[{tally.event, tally.stack, tally.waker}] += tally.count;
  });
}

void countLocations(const StackTree& tree, Heat& heat) {
  for (size_t node = 0; node < tree.nodes.size(); ++node)
    if (heat.ending[node]) heat.locations[tree.nodes[node].location] += heat.ending[node];
}

void countPassing(const StackTree& tree, Heat& heat) {
  heat.passing = heat.ending;
  for (size_t node = tree.nodes.size(); node-- > 0;)
    if (const uint32_t caller = tree.nodes[node].caller; caller != StackTree::none)
      heat.passing[caller] += heat.passing[node];
}

/// Adds to one sum of a frame's line, function and definition, and to none twice for the same samples.
class Adder {
public:
  Adder(const Frames& frames, Heat& heat, Metric sum)
      : frames_(frames),
        heat_(heat),
        sum_(sum),
        lines_(frames.lines.size()),
        definitions_(frames.lines.size()),
        functions_(frames.functions.size()) {}

  /// The samples are those numbered from `begin` up to `end`. Calls come in the order of `begin`, and two
  /// runs of samples are apart or one within the other.
  void add(const Frame& frame, const Count& count, uint32_t begin, uint32_t end) {
    const auto addTo = [&](auto& sums, auto& countedUntil, auto id) {
      if (id == noId<decltype(id)> || countedUntil[id] > begin) return;
      countedUntil[id] = end;
      sums[id][sum_] += count;
    };
    addTo(heat_.lines, lines_, frame.line);
    if (functions_[frame.function] > begin) return;
    addTo(heat_.functions, functions_, frame.function);
    addTo(heat_.definitions, definitions_, frames_.functions[frame.function].definition);
  }

private:
  const Frames& frames_;
  Heat& heat_;
  Metric sum_;
  Table<LineId, uint32_t> lines_, definitions_;
  Table<FunctionId, uint32_t> functions_;
};

void sumInstructions(const SymbolizedProfile& symbolized, Heat& heat) {
  const Frames& frames = symbolized.frames;
  Adder self(frames, heat, Metric::Self), withInlined(frames, heat, Metric::WithInlined);
  for (const LocationId location : frames.chains.ids()) {
    const Count& count = heat.locations[location];
    if (!count) continue;
    const uint32_t index = indexOf(location);
    self.add(frames.at(location).front(), count, index, index + 1);
    for (const Frame& frame : frames.at(location)) withInlined.add(frame, count, index, index + 1);

    ObjectHeat& object = heat.objects[symbolized.profile.locations[location].object];
    const Frames::Chain& chain = frames.chains[location];
    object.self += count;
    (chain.reason ? object.unresolved[*chain.reason] : heat.onLines) += count;
    if (chain.caveat) object.caveats[*chain.caveat] += count;
  }
}

void sumOwn(const SymbolizedProfile& symbolized, Heat& heat) {
  Adder own(symbolized.frames, heat, Metric::Own);
  const std::vector<const Frame*> ownFrames = innermostOwnFrames(symbolized, heat);
  for (uint32_t index = 0; index < ownFrames.size(); ++index)
    if (ownFrames[index] != nullptr && heat.ending[index]) {
      own.add(*ownFrames[index], heat.ending[index], index, index + 1);
      heat.own += heat.ending[index];
    }
}

void sumTotals(const SymbolizedProfile& symbolized, Heat& heat) {
  const Frames& frames = symbolized.frames;
  Adder total(frames, heat, Metric::Total);
  const std::vector<StackTree::Node>& nodes = symbolized.tree.nodes;
  std::vector<bool> isOnStack(frames.chains.size());
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    // Prefetching the frames takes a fifth off this function on a Python profile with DWARF stacks.
    constexpr size_t ahead = 8;
    if (index + 2 * ahead < nodes.size()) {
      prefetch(&frames.chains[nodes[index + 2 * ahead].location]);
      prefetch(frames.at(nodes[index + ahead].location).data());
    }
    if (!heat.passing[index]) continue;
    const auto [location, caller, end] = nodes[index];
    isOnStack[indexOf(location)] = true;
    for (const Frame& frame : frames.at(location)) total.add(frame, heat.passing[index], index, end);
  }
  for (const LocationId location : frames.chains.ids())
    if (isOnStack[indexOf(location)])
      heat.objects[symbolized.profile.locations[location].object].onStack = true;
}

/// Adds the calls of a profile without stacks to the totals of the calling lines, and to `passing` for the
/// lists of callers.
void sumCalls(const SymbolizedProfile& symbolized, Heat& heat) {
  const Frames& frames = symbolized.frames;
  const StackTree& tree = symbolized.tree;
  Adder total(frames, heat, Metric::Total);
  Table<FunctionId, Count> entered(frames.functions.size());
  uint32_t number = 0;
  for (const auto& [event, stack, count, isRecursive] : symbolized.profile.calls) {
    if (event != heat.event) continue;
    const uint32_t callee = tree.nodeOf[stack], caller = tree.nodes[callee].caller;
    heat.passing[callee] += count;
    heat.passing[caller] += count;
    for (const Frame& frame : frames.at(tree.nodes[caller].location))
      total.add(frame, count, number, number + 1);
    ++number;
    if (!isRecursive) entered[frames.at(tree.nodes[callee].location).back().function] += count;
  }
  // The costs of a recursion's levels overlap, but the calls that entered it have each cost once.
  for (const auto& [event, stack, count, isRecursive] : symbolized.profile.calls) {
    const FunctionId id = frames.at(tree.nodes[tree.nodeOf[stack]].location).back().function;
    if (event != heat.event || !isRecursive || !entered[id]) continue;
    heat.functions[id].total = entered[id];
    if (const Function& function = frames.functions[id];
        function.definition != noId<LineId> && !function.sharesDefinition)
      heat.definitions[function.definition].total = entered[id];
  }
}

}  // namespace

void requireTimes(const Profile& profile, EventId event) {
  if (!profile.events[event].lacksTimes) return;
  if (profile.events[event].isWait)
    throw Error("`perf record --off-cpu` keeps no times for its waits")
        .withRemedy("record with `heatline record --waits`");
  if (profile.format == Format::PerfData)
    throw Error("the samples have no times to choose by").withRemedy("record with perf record -T");
  if (profile.format == Format::PerfScript)
    throw Error("the text has no sample times, so a time range cannot be applied")
        .withRemedy("add -F+time to perf script");
  throw Error("a {} profile has no sample times, so there is no timeline and no time range",
              nameOf(profile.format));
}

std::vector<bool> talliesPassing(const SymbolizedProfile& symbolized, EventId event,
                                 const SampleFilter& filter) {
  const Profile& profile = symbolized.profile;
  const std::vector<bool> wanted = filter.function.empty() ? std::vector<bool>()
                                                           : stacksThrough(symbolized, {&filter.function, 1}),
                          unwanted = filter.without.empty()
                                         ? std::vector<bool>()
                                         : stacksThrough(symbolized, filter.without, filter.withoutLines);
  std::vector<bool> threads, passing;
  for (const Thread& thread : profile.threads)
    threads.push_back(filter.pid.value_or(thread.pid) == thread.pid &&
                      filter.tid.value_or(thread.tid) == thread.tid &&
                      filter.run.value_or(thread.run) == thread.run &&
                      (filter.command.empty() || filter.command == thread.command) &&
                      std::ranges::count(filter.withoutThreads, thread.tid) == 0);
  passing.reserve(profile.tallies.size());
  for (const Tally& tally : profile.tallies)
    passing.push_back(profile.includes(event, tally.event) && threads[indexOf(tally.thread)] &&
                      (wanted.empty() || wanted[symbolized.tree.nodeOf[tally.stack]]) &&
                      (unwanted.empty() || !unwanted[symbolized.tree.nodeOf[tally.stack]]));
  return passing;
}

void forEachTally(const SymbolizedProfile& symbolized, EventId event, const SampleFilter& filter,
                  const std::function<void(const Tally&)>& visit) {
  const std::vector<Tally>& tallies = symbolized.profile.tallies;
  const std::vector<bool> passing = talliesPassing(symbolized, event, filter);
  if (!filter.time) {
    for (size_t index = 0; index < tallies.size(); ++index)
      if (passing[index]) visit(tallies[index]);
    return;
  }
  symbolized.profile.timedSamples.forEach(*filter.time, [&](const TimedSample& sample) {
    if (!passing[sample.tally]) return;
    Tally one = tallies[sample.tally];
    one.count = {1, sample.weight};
    visit(one);
  });
}

Heat sumUp(const SymbolizedProfile& symbolized, EventId event, const SampleFilter& filter,
           std::vector<bool> ownFiles) {
  const Frames& frames = symbolized.frames;
  if (ownFiles.empty())
    for (const SourceFile& file : frames.files) ownFiles.push_back(file.own);
  Heat heat{.event = event,
            .ownFiles = std::move(ownFiles),
            .lines = Table<LineId, Sums>(frames.lines.size()),
            .functions = Table<FunctionId, Sums>(frames.functions.size()),
            .definitions = Table<LineId, Sums>(frames.lines.size()),
            .objects = Table<ObjectId, ObjectHeat>(symbolized.profile.objects.size()),
            .locations = Table<LocationId, Count>(frames.chains.size())};
  countEndings(symbolized, filter, heat);
  // The totals have columns of their own, so in a large profile another thread sums them meanwhile.
  constexpr size_t manyNodes = 20'000;
  std::future<void> totals =
      std::async(symbolized.tree.nodes.size() > manyNodes ? std::launch::async : std::launch::deferred, [&] {
        countPassing(symbolized.tree, heat);
        sumTotals(symbolized, heat);
      });
  countLocations(symbolized.tree, heat);
  sumInstructions(symbolized, heat);
  sumOwn(symbolized, heat);
  totals.get();
  if (filter == SampleFilter()) sumCalls(symbolized, heat);
  return heat;
}

void average(Heat& heat, uint32_t runs) {
  const auto divide = [runs](auto&... counts) { ((counts = meanOf(counts, runs)), ...); };
  heat.runs = runs;
  divide(heat.all, heat.onLines, heat.own);
  const auto divideAll = [&](auto& table) {
    for (Sums& sums : table)
      for (const auto column : Sums::columns) divide(sums.*column);
  };
  divideAll(heat.lines);
  divideAll(heat.functions);
  divideAll(heat.definitions);
  for (Count& count : heat.locations) divide(count);
  for (ObjectHeat& object : heat.objects) {
    divide(object.self);
    for (auto* byReason : {&object.unresolved, &object.caveats})
      for (auto& [reason, count] : *byReason) divide(count);
  }
}

std::vector<const Frame*> innermostOwnFrames(const SymbolizedProfile& symbolized, const Heat& heat) {
  const Frames& frames = symbolized.frames;
  Table<LocationId, const Frame*> ownFrameAt(frames.chains.size());
  for (const LocationId location : frames.chains.ids())
    for (const Frame& frame : frames.at(location))
      if (ownFrameAt[location] == nullptr && frames.isOwn(frame, heat.ownFiles))
        ownFrameAt[location] = &frame;
  std::vector<const Frame*> ownFrames;
  ownFrames.reserve(symbolized.tree.nodes.size());
  for (const auto& [location, caller, end] : symbolized.tree.nodes)
    ownFrames.push_back(ownFrameAt[location] == nullptr && caller != StackTree::none ? ownFrames[caller]
                                                                                     : ownFrameAt[location]);
  return ownFrames;
}

std::vector<FunctionId> functionsNamed(const Frames& frames, const std::string& name) {
  std::vector<FunctionId> found;
  if (name.starts_with('#') && name.ends_with('*')) {
    found = functionsNamed(frames, name.substr(0, name.find('*')));
    const LineId definition = found.empty() ? noId<LineId> : frames.functions[found.front()].definition;
    if (definition == noId<LineId>) return found;
    found.clear();
    for (const FunctionId id : frames.functions.ids())
      if (frames.functions[id].definition == definition) found.push_back(id);
    return found;
  }
  const NamePattern pattern(name);
  const auto isCalled = [&](const Function& function) {
    return pattern.matches(function.symbol) || std::ranges::count(function.aliases, name) > 0;
  };
  for (const FunctionId id : frames.functions.ids())
    if (name.starts_with('#') ? frames.keyOf(id) == name : isCalled(frames.functions[id]))
      found.push_back(id);
  return found;
}

Error unsampledFunctionError(const Frames& frames, const std::string& name) {
  if (name.starts_with('#')) return Error("no sample has that function on its stack");
  NearestNames nearest(name);
  for (const Function& function : frames.functions) {
    const std::string qualified = replaceTemplateArguments(readableName(function.symbol), "");
    if (const size_t scope = qualified.find_last_of(":."); qualified != name)
      nearest.offer(function.symbol, qualified.substr(scope + 1));
  }
  return Error("no sample has a function called {} on its stack{}", name, nearest.suggestion());
}

}  // namespace heatline
