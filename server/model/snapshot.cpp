#include "server/model/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/heat/events.h"
#include "resolver/heat/owners.h"
#include "resolver/heat/problems.h"
#include "server/model/line_keys.h"
#include "server/sources/compiled_source.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

int64_t hottestLineOf(const Heat& heat) {
  int64_t hottest = 0;
  for (const Sums& sums : heat.lines) hottest = std::max({hottest, sums.self.weight, sums.own.weight});
  return hottest;
}

void sumEvents(Snapshot& snapshot, const Summing& summing) {
  const SymbolizedProfile& symbolized = snapshot.symbolized();
  const uint32_t runs = summing.isAveraged ? static_cast<uint32_t>(symbolized.paths.size()) : 1;
  const auto sum = [&](EventId event) {
    Heat heat = sumUp(symbolized, event, snapshot.filter, summing.ownFiles);
    if (runs > 1) average(heat, runs);
    return heat;
  };
  snapshot.heat = sum(summing.event);
  snapshot.hottest = hottestLineOf(snapshot.heat);
  for (Count& total : snapshot.eventTotals) total = meanOf(total, std::max(runs, 1U));

  std::vector<EventId> others = snapshot.moreEvents = summing.moreEvents;
  snapshot.ratios = ratiosOf(symbolized.profile);
  for (const EventRatio& ratio : snapshot.ratios) others.insert(others.end(), {ratio.part, ratio.whole});
  for (const EventId event : others)
    if (event != summing.event && !snapshot.otherHeats.contains(event)) {
      auto& [heat, hottest] = snapshot.otherHeats[event];
      hottest = hottestLineOf(heat = sum(event));
    }
}

/// Returns the owners of the lines that have samples of any shown event.
Table<LineId, FunctionId> ownersOfShownLines(const Snapshot& snapshot) {
  Table<LineId, FunctionId> owners = ownersOfLines(snapshot.symbolized(), snapshot.heat);
  for (const EventId event : snapshot.moreEvents) {
    const Table<LineId, FunctionId> more = ownersOfLines(snapshot.symbolized(), snapshot.heatOf(event));
    for (const LineId line : owners.ids())
      if (!snapshot.heat.lines[line].total && snapshot.heatOf(event).lines[line].total)
        owners[line] = more[line];
  }
  return owners;
}

void fillRows(Snapshot& snapshot) {
  const Frames& frames = snapshot.frames();
  const Heat& heat = snapshot.heat;
  Table<FileId, FileStats> files(frames.files.size());
  const Table<LineId, FunctionId> owners = ownersOfShownLines(snapshot);
  const auto isInOtherEvent = [&](auto sums, auto id) {
    return std::ranges::any_of(snapshot.moreEvents, [&](EventId event) {
      return static_cast<bool>((snapshot.heatOf(event).*sums)[id].total);
    });
  };
  for (const LineId id : frames.lines.ids()) {
    const Sums& sums = heat.lines[id];
    if (sums.total || sums.withInlined || sums.self || isInOtherEvent(&Heat::lines, id))
      files[frames.lines[id].file].lines.push_back({frames.lines[id], id, owners[id], sums});
  }
  for (const FunctionId id : frames.functions.ids())
    if (const LineId definition = frames.functions[id].definition;
        definition != noId<LineId> && (heat.functions[id].total || isInOtherEvent(&Heat::functions, id)))
      files[frames.lines[definition].file].functions.push_back(id);

  for (const FileId id : files.ids()) {
    FileStats& file = files[id];
    file.source = &frames.files[id];
    std::ranges::sort(file.lines, {}, &LineStats::order);
    std::ranges::sort(file.functions, {}, [&](FunctionId function) {
      return std::tuple(frames.lines[frames.functions[function].definition].position(),
                        ~heat.functions[function].total.weight, function);
    });
    snapshot.files.emplace(file.source->path, std::move(file));
  }
}

/// Reports the user's files whose lines cannot all be placed, and names the costliest of them.
std::optional<Problem> changedSourcesIn(const Snapshot& snapshot) {
  std::vector<std::pair<Count, const FileStats*>> changed;
  Count affected;
  for (const auto& [path, file] : snapshot.files) {
    if (!file.source->own || !file.source->compiled) continue;
    std::optional<Count> lost;
    for (const LineStats& row : file.lines)
      if (row.line.placed == 0) lost = lost.value_or(Count()) += row.sums.own;
    if (lost) affected += changed.emplace_back(*lost, &file).first;
  }
  if (changed.empty()) return std::nullopt;

  const FileStats& file =
      *std::ranges::max_element(changed, {}, [](const auto& entry) { return entry.first.weight; })->second;
  std::string cause = file.source->compiled->staleReason;
  if (!file.isStale()) cause += " Its unchanged functions keep their counts.";
  if (changed.size() > 1) cause += fmt::format(" The same goes for {} more.", changed.size() - 1);
  return Problem{Reason::SourceChanged, cause,
                 "Build and record again or, if the text is the same after all, use --show-stale (the "
                 "showStale setting).",
                 shareOf(affected, snapshot.heat.all)};
}

}  // namespace

const LineStats* FileStats::rowAt(uint32_t position) const {
  const auto found = std::ranges::lower_bound(lines, std::pair(position, false), {}, &LineStats::order);
  return found != lines.end() && found->line.position() == position ? &*found : nullptr;
}

bool FileStats::isStale() const {
  const auto isSampled = [](const LineStats& row) { return row.id != noId<LineId>; };
  const auto isPlaced = [&](const LineStats& row) { return isSampled(row) && row.line.placed != 0; };
  return source->compiled && std::ranges::any_of(lines, isSampled) && std::ranges::none_of(lines, isPlaced);
}

const Heat* Snapshot::waits() const {
  if (event().isWait) return &heat;
  const auto wait =
      std::ranges::find_if(moreEvents, [&](EventId id) { return symbolized().profile.events[id].isWait; });
  return wait != moreEvents.end() ? &heatOf(*wait) : nullptr;
}

Snapshot takeSnapshot(std::shared_ptr<const Run> run, const Summing& summing) {
  const SymbolizedProfile& symbolized = *run->symbolized;
  Snapshot snapshot{
      .run = std::move(run), .filter = summing.filter, .eventTotals = eventTotals(symbolized.profile)};
  snapshot.filter.withoutLines.clear();
  for (const std::string& key : summing.filter.without)
    if (const auto line = key.starts_with('@') ? lineWithKey(symbolized.frames, key) : std::nullopt)
      snapshot.filter.withoutLines.push_back(*line);
  sumEvents(snapshot, summing);
  const int64_t samples = snapshot.heat.all.samples * snapshot.heat.runs;
  fillRows(snapshot);

  std::vector<Problem>& problems = snapshot.problems = problemsOf(symbolized, snapshot.heat);
  if (summing.filter != SampleFilter() && !snapshot.heat.all && snapshot.eventTotals[summing.event])
    problems.insert(problems.begin(), emptyFilterProblem(symbolized.profile, summing.event, summing.filter));
  else if (summing.filter.time && samples < enoughSamples && !snapshot.event().isWait &&
           std::ranges::count(problems, Reason::FewSamples, &Problem::reason) == 0)
    problems.insert(problems.begin(), {Reason::FewSamples,
                                       fmt::format("The time range has {}, too few for shares to be trusted.",
                                                   samplesLabel(samples)),
                                       "Choose a wider range."});
  if (const auto changed = changedSourcesIn(snapshot)) problems.insert(problems.begin(), *changed);
  return snapshot;
}

}  // namespace heatline
