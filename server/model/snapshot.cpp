#include "server/model/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "resolver/heat/owners.h"
#include "resolver/heat/problems.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

void fillRows(Snapshot& snapshot) {
  const Frames& frames = snapshot.frames();
  const Heat& heat = snapshot.heat;
  Table<FileId, FileRows> files(frames.files.size());
  const Table<LineId, FunctionId> owners = ownersOfLines(snapshot.recording(), heat);
  for (const LineId id : frames.lines.ids()) {
    const Sums& sums = heat.lines[id];
    if (sums.total || sums.withInlined || sums.self)
      files[frames.lines[id].file].lines.push_back({frames.lines[id].number, id, owners[id], sums});
    snapshot.hottest = std::max({snapshot.hottest, sums.self.weight, sums.own.weight});
  }
  for (const FunctionId id : frames.functions.ids())
    if (const LineId definition = frames.functions[id].definition;
        definition != noId<LineId> && heat.functions[id].total)
      files[frames.lines[definition].file].functions.push_back(id);

  for (const FileId id : files.ids()) {
    FileRows& file = files[id];
    file.source = &frames.files[id];
    std::ranges::sort(file.lines, {}, &LineRow::number);
    std::ranges::sort(file.functions, {}, [&](FunctionId function) {
      return std::tuple(frames.lines[frames.functions[function].definition].number,
                        ~heat.functions[function].total.weight, function);
    });
    snapshot.files.emplace(file.source->path, std::move(file));
  }
}

void addChangedSources(Snapshot& snapshot, SourceHistory& history) {
  std::vector<std::string> reasons;
  Count affected;
  for (const auto& [path, file] : snapshot.files) {
    std::string reason =
        file.source->own && !file.lines.empty() ? history.compiledTextOf(*file.source).staleReason : "";
    if (reason.empty()) continue;
    reasons.push_back(std::move(reason));
    for (const LineRow& row : file.lines) affected += row.sums.own;
  }
  if (reasons.empty()) return;
  snapshot.problems.insert(
      snapshot.problems.begin(),
      {Reason::SourceChanged,
       reasons.front() +
           (reasons.size() > 1 ? fmt::format(" The same goes for {} more.", reasons.size() - 1) : ""),
       "Build and record again or, if the text is the same after all, use --show-stale (the showStale "
       "setting).",
       shareOf(affected, snapshot.heat.all)});
}

}  // namespace

const FileRows* Snapshot::file(const std::string& path) const {
  const auto found = files.find(path);
  return found != files.end() ? &found->second : nullptr;
}

const LineRow* Snapshot::row(const FileRows& file, uint32_t number) {
  const auto found = std::ranges::lower_bound(file.lines, number, {}, &LineRow::number);
  return found != file.lines.end() && found->number == number ? &*found : nullptr;
}

Change Snapshot::changeOf(const Count& before, const Count& after, Standing standing,
                          const Look& look) const {
  if (standing == Standing::Unknown) return {};
  const Drift& drift = look.compareShares ? baseline->driftOfShares : baseline->drift;
  return changeBetween(before, after, look.compareShares ? shareOf(heat.all, baseline->heat.all) : 1,
                       standing == Standing::Untouched ? drift.furthest : drift.usual);
}

std::string Snapshot::changeLabel(const Change& change, const Look& look) const {
  if (!look.compareShares || heat.all.weight == 0) return differenceLabel(change.difference, event().unit);
  return fmt::format("{}{:.1f} points", change.difference < 0 ? "−" : "+",
                     std::abs(change.difference) * 100 / static_cast<double>(heat.all.weight));
}

std::shared_ptr<const Run> loadRun(Resolver& resolver, SourceHistory& history,
                                   const std::vector<std::filesystem::path>& paths, bool keepTimes,
                                   const Whereabouts& whereabouts, const Job& job) {
  Run run{nullptr, whereabouts};
  for (const std::filesystem::path& path : paths) run.identities.push_back(profileIdentity(path));
  run.recording = resolver.load(paths, keepTimes, environmentFor(whereabouts, job));
  // Now, while they are most likely still what was compiled.
  for (const SourceFile& file : run.recording->frames.files)
    if (file.own) run.texts.push_back(history.compiledTextOf(file).text);
  return std::make_shared<const Run>(std::move(run));
}

Snapshot takeSnapshot(std::shared_ptr<const Run> run, const std::string& event, const SampleFilter& filter,
                      SourceHistory& history) {
  const Recording& recording = *run->recording;
  Snapshot snapshot{std::move(run), filter, sumUp(recording, chooseEvent(recording.profile, event), filter),
                    eventTotals(recording.profile)};
  snapshot.problems = problemsOf(recording, snapshot.heat);
  if (filter.time && snapshot.heat.all.samples < enoughSamples &&
      std::ranges::count(snapshot.problems, Reason::FewSamples, &Problem::reason) == 0)
    snapshot.problems.insert(snapshot.problems.begin(),
                             {Reason::FewSamples,
                              fmt::format("The time range has {}, too few for shares to be trusted.",
                                          samplesLabel(snapshot.heat.all.samples)),
                              "Choose a wider range."});
  fillRows(snapshot);
  addChangedSources(snapshot, history);
  return snapshot;
}

}  // namespace heatline
