#include "server/model/hot_loops.h"

#include <algorithm>

#include "resolver/heat/events.h"
#include "resolver/heat/walk.h"
#include "resolver/support/words.h"
#include "server/sources/compiled_source.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

/// A loop's test in the machine code may be any statement of its body. Returns the line of the loop's
/// keyword, or nothing if the text has no loop around `test`.
std::optional<uint32_t> keywordLineOf(const SourceText& text, uint32_t test) {
  constexpr uint32_t farthest = 2000;
  const std::string_view code = text::trim(text.line(test));
  const bool isLoopMacro = text.outline().opensBlock(test) && !containsWord(code, "if") &&
                           !containsWord(code, "switch") && (code.ends_with('{') || code.ends_with(')')) &&
                           std::ranges::any_of(std::array{"each", "EACH", "FOR"},
                                               [&](const char* part) { return text::contains(code, part); });
  if (isLoopMacro || containsWord(code, "for") || containsWord(code, "while") || containsWord(code, "do"))
    return test;
  for (uint32_t line = test; line > 0 && test - line < farthest; --line)
    if (startsLoop(text.line(line)) && text.outline().endOfBlock(line) >= test) return line;
  return std::nullopt;
}

/// Returns the snapshot's file and the line for the frame. The line has no place if the two were placed in
/// different texts.
std::optional<std::pair<const SourceFile*, Line>> lineOfFrame(const InstructionSources::Frame& frame,
                                                              const InstructionSources& sources,
                                                              const Snapshot& snapshot) {
  const auto known = frame.file ? snapshot.files.find(sources.files[*frame.file].path) : snapshot.files.end();
  if (known == snapshot.files.end()) return std::nullopt;
  const auto &ours = sources.files[*frame.file].compiled, &theirs = known->second.source->compiled;
  const bool isSameText =
      ours && theirs && (ours->text == theirs->text || ours->text->bytes() == theirs->text->bytes());
  return std::pair(known->second.source, Line{{}, frame.line, isSameText ? frame.placed : 0});
}

std::optional<std::pair<const SourceFile*, Line>> sourceOf(const CompiledLoop& loop,
                                                           const InstructionSources& sources,
                                                           const Snapshot& snapshot) {
  const InstructionSources::Frame* head = sources.shownFrameOf(loop.head);
  if (head == nullptr) return std::nullopt;
  // A library's loop belongs to the line that calls it. The test of one of the user's may be in an inlined
  // callee.
  if (head == &loop.head.front())
    for (const InstructionSources::Frame& frame : loop.head) {
      const auto source = lineOfFrame(frame, sources, snapshot);
      if (!source || source->second.placed == 0) break;
      const auto& [file, line] = *source;
      if (const auto keyword = keywordLineOf(*file->compiled->text, line.placed))
        return std::pair(file,
                         Line{{}, line.number - std::min(line.placed - *keyword, line.number - 1), *keyword});
    }
  return lineOfFrame(*head, sources, snapshot);
}

}  // namespace

const HotLoop* HotLoops::innermostAround(LocationId location) const {
  const HotLoop* innermost = nullptr;
  for (const HotLoop& loop : all)
    if ((innermost == nullptr || loop.locations.size() < innermost->locations.size() ||
         innermost->hottest->hasInnerLoops > loop.hottest->hasInnerLoops) &&
        std::ranges::binary_search(loop.locations, location))
      innermost = &loop;
  return innermost;
}

WeightedLocations locationsForLoops(const SymbolizedProfile& symbolized) {
  constexpr double wholeProfile = 1e9;
  const Table<EventId, Count> totals = eventTotals(symbolized.profile);
  const std::vector<StackTree::Node>& nodes = symbolized.tree.nodes;
  std::vector<double> shares(nodes.size());
  for (const Tally& tally : symbolized.profile.tallies)
    shares[symbolized.tree.nodeOf[tally.stack]] +=
        std::min(1.0, std::abs(shareOf(tally.count, totals[tally.event])));
  Table<LocationId, double> byLocation(symbolized.frames.chains.size());
  for (size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node].caller != StackTree::none) shares[nodes[node].caller] += shares[node];
    byLocation[nodes[node].location] = std::max(byLocation[nodes[node].location], shares[node]);
  }
  WeightedLocations locations;
  for (const LocationId location : byLocation.ids())
    if (symbolized.frames.at(location).back().line != noId<LineId>)
      locations.emplace_back(location, static_cast<int64_t>(byLocation[location] * wholeProfile));
  return locations;
}

Count samplesAt(std::span<const LocationId> locations, const Heat& heat) {
  Count count;
  for (const LocationId location : locations) count += heat.locations[location];
  return count;
}

std::shared_ptr<const HotLoops> countLoops(std::shared_ptr<const SampledLoops> compiled,
                                           const Snapshot& snapshot) {
  const auto rank = [&](const CompiledLoop* loop) {
    return std::pair(samplesAt(loop->locations, snapshot.heat).weight, !loop->hasInnerLoops);
  };
  std::map<std::tuple<const SourceFile*, uint32_t, bool>, HotLoop> byHead;
  for (const CompiledLoop& loop : compiled->loops)
    if (const auto source = sourceOf(loop, compiled->sources, snapshot)) {
      const auto& [file, head] = *source;
      HotLoop& hot = byHead.try_emplace({file, head.position(), head.placed == 0}, HotLoop{file, head, &loop})
                         .first->second;
      if (rank(&loop) > rank(hot.hottest)) hot.hottest = &loop;
      hot.locations.insert(hot.locations.end(), loop.locations.begin(), loop.locations.end());
    }

  HotLoops loops{std::move(compiled)};
  for (auto& [head, loop] : byHead) {
    std::ranges::sort(loop.locations);
    loop.locations.erase(std::unique(loop.locations.begin(), loop.locations.end()), loop.locations.end());
    loop.withInlined = samplesAt(loop.locations, snapshot.heat);
    loop.total = StackWalk(snapshot.symbolized(), snapshot.heat).samplesThrough(loop.locations);
    if (loop.total) loops.all.push_back(std::move(loop));
  }
  std::ranges::stable_sort(loops.all, std::greater(), [](const HotLoop& loop) { return loop.total.weight; });
  return std::make_shared<const HotLoops>(std::move(loops));
}

}  // namespace heatline
