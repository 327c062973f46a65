#include "server/model/hot_loops.h"

#include <algorithm>

#include "resolver/heat/events.h"
#include "resolver/heat/walk.h"
#include "resolver/support/words.h"
#include "server/sources/compiled_source.h"

namespace heatline {
namespace {

bool startsLoop(std::string_view line) {
  line = text::trim(line);
  return text::isOneOf(line.substr(0, line.find_first_of(" \t({")), {"for", "while", "do", "loop"});
}

/// A loop without a condition ends at a test in its body. Returns the line of that loop's keyword, or `test`.
uint32_t headOfEndlessLoop(const SourceText& text, uint32_t test) {
  constexpr uint32_t farthest = 200;
  for (uint32_t line = test; line > 0 && test - line < farthest; --line) {
    if (!startsLoop(text.line(line)) || text.outline().endOfBlock(line) < test) continue;
    std::string code(text.line(line));
    std::erase_if(code, text::isBlank);
    const auto isEndless = [&](const char* head) { return code.starts_with(head); };
    return std::ranges::any_of(std::array{"for(;;)", "while(1)", "while(true)", "loop{", "for{"}, isEndless)
               ? line
               : test;
  }
  return test;
}

/// Returns the snapshot's file and the line for the loop, unless the two were placed in different texts.
std::optional<std::pair<const SourceFile*, Line>> sourceOf(const CompiledLoop& loop,
                                                           const InstructionSources& sources,
                                                           const Snapshot& snapshot) {
  const InstructionSources::Frame* head = sources.shownFrameOf(loop.head);
  const auto known =
      head != nullptr ? snapshot.files.find(sources.files[*head->file].path) : snapshot.files.end();
  if (known == snapshot.files.end()) return std::nullopt;
  const auto &ours = sources.files[*head->file].compiled, &theirs = known->second.source->compiled;
  Line line{{}, head->line, head->placed};
  if (!ours || !theirs || ours->text->bytes() != theirs->text->bytes()) line.placed = 0;
  if (line.placed != 0 && head == &loop.head.front()) {
    const uint32_t above = line.placed - headOfEndlessLoop(*theirs->text, line.placed);
    line = {{}, line.number - std::min(above, line.number - 1), line.placed - above};
  }
  return std::pair(known->second.source, line);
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
