#include "server/model/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/heat/events.h"
#include "resolver/heat/owners.h"
#include "resolver/heat/problems.h"
#include "server/sources/compiled_source.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

void fillRows(Snapshot& snapshot) {
  const Frames& frames = snapshot.frames();
  const Heat& heat = snapshot.heat;
  Table<FileId, FileStats> files(frames.files.size());
  const Table<LineId, FunctionId> owners = ownersOfLines(snapshot.symbolized(), heat);
  for (const LineId id : frames.lines.ids()) {
    const Sums& sums = heat.lines[id];
    if (sums.total || sums.withInlined || sums.self)
      files[frames.lines[id].file].lines.push_back({frames.lines[id], id, owners[id], sums});
    snapshot.hottest = std::max({snapshot.hottest, sums.self.weight, sums.own.weight});
  }
  for (const FunctionId id : frames.functions.ids())
    if (const LineId definition = frames.functions[id].definition;
        definition != noId<LineId> && heat.functions[id].total)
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

Snapshot takeSnapshot(std::shared_ptr<const Run> run, const Summing& summing) {
  const SymbolizedProfile& symbolized = *run->symbolized;
  Snapshot snapshot{std::move(run), summing.filter,
                    sumUp(symbolized, summing.event, summing.filter, summing.ownFiles),
                    eventTotals(symbolized.profile)};
  const int64_t samples = snapshot.heat.all.samples;
  if (const auto runs = static_cast<uint32_t>(symbolized.paths.size()); summing.isAveraged && runs > 1) {
    average(snapshot.heat, runs);
    for (Count& total : snapshot.eventTotals) total = meanOf(total, runs);
  }
  fillRows(snapshot);

  std::vector<Problem>& problems = snapshot.problems = problemsOf(symbolized, snapshot.heat);
  if (summing.filter != SampleFilter() && !snapshot.heat.all && snapshot.eventTotals[summing.event])
    problems.insert(problems.begin(), emptyFilterProblem(symbolized.profile, summing.event, summing.filter));
  else if (summing.filter.time && samples < enoughSamples &&
           std::ranges::count(problems, Reason::FewSamples, &Problem::reason) == 0)
    problems.insert(problems.begin(), {Reason::FewSamples,
                                       fmt::format("The time range has {}, too few for shares to be trusted.",
                                                   samplesLabel(samples)),
                                       "Choose a wider range."});
  if (const auto changed = changedSourcesIn(snapshot)) problems.insert(problems.begin(), *changed);
  return snapshot;
}

}  // namespace heatline
