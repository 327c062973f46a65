#include "server/compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "server/compare/baseline.h"

namespace heatline {
namespace {

const Sums noSums;

bool haveLikeStacks(const Event& one, const Event& other) {
  return one.stacks == StackKind::Unknown || other.stacks == StackKind::Unknown || one.stacks == other.stacks;
}

/// The mean weight, with all the samples that it was measured from.
Count pooled(std::span<const Count> runs) {
  Count sum;
  for (const Count& run : runs) sum += run;
  return {sum.samples, meanOf(sum, static_cast<uint32_t>(runs.size())).weight};
}

}  // namespace

Comparison::Runs::Runs(const Snapshot& snapshot, bool byOwnFrames,
                       const std::function<bool(LineId)>& isPaired) {
  const SymbolizedProfile& symbolized = snapshot.symbolized();
  for (SampleFilter filter = snapshot.filter;
       symbolized.paths.size() > 1 && separate.size() < symbolized.paths.size();) {
    filter.run = separate.size();
    separate.push_back(sumUp(symbolized, snapshot.heat.event, filter, snapshot.heat.ownFiles));
  }
  for (const Heat& heat : separate.empty() ? std::span(&snapshot.heat, 1) : std::span<const Heat>(separate))
    heats.push_back(&heat);

  // Each sample goes to the frame that the list of changes ranks it by.
  offLines.assign(heats.size(), Table<FunctionId, Count>(symbolized.frames.functions.size()));
  const std::vector<const Frame*> ownFrames = innermostOwnFrames(symbolized, snapshot.heat);
  for (size_t node = 0; node < ownFrames.size(); ++node) {
    if (!snapshot.heat.ending[node]) continue;
    const Frame& frame = byOwnFrames && ownFrames[node] != nullptr
                             ? *ownFrames[node]
                             : symbolized.frames.at(symbolized.tree.nodes[node].location).front();
    if (frame.line != noId<LineId> && isPaired(frame.line)) continue;
    for (size_t run = 0; run < heats.size(); ++run) offLines[run][frame.function] += heats[run]->ending[node];
  }
}

std::vector<Count> Comparison::Runs::counts(const std::function<Count(const Heat&)>& countIn) const {
  std::vector<Count> all;
  all.reserve(heats.size());
  for (const Heat* heat : heats) all.push_back(countIn(*heat));
  return all;
}

std::vector<Count> Comparison::Runs::countsOffLines(FunctionId function) const {
  std::vector<Count> all;
  all.reserve(offLines.size());
  for (const Table<FunctionId, Count>& run : offLines)
    all.push_back(function != noId<FunctionId> ? run[function] : Count());
  return all;
}

Comparison::Comparison(std::shared_ptr<const Snapshot> after, std::shared_ptr<const Run> baseline,
                       std::optional<double> drift)
    : after_(std::move(after)),
      correspondence_(*baseline->symbolized, after_->symbolized()),
      before_(snapshotAlike(std::move(baseline), *after_, correspondence_)),
      hasLikeStacks_(haveLikeStacks(before_.event(), after_->event())),
      oldRuns_(before_, ranking() == Metric::Own,
               [&](LineId line) {
                 return correspondence_.counterpartOf(line).kind == Correspondence::Counterpart::Kind::Paired;
               }),
      newRuns_(*after_, ranking() == Metric::Own,
               [&](LineId line) { return correspondence_.knowsNew(line); }) {
  EditReach edits = reachOfEdits(before_, *after_, correspondence_),
            unread = reachOfUnreadBinaries(before_, *after_);
  reachedFunctions_ = std::move(edits.functions);
  unknownFunctions_ = std::move(unread.functions);
  pairRows(edits.lines, unread.lines);
  listProblems();
  settleDrift(drift);
}

void Comparison::pairRows(const std::vector<bool>& reachedLines, const std::vector<bool>& unknownLines) {
  files_ = after_->files;
  using Key = std::pair<const FileStats*, std::pair<uint32_t, bool>>;
  std::map<Key, LinePair> paired;
  for (const auto& [path, oldFile] : before_.files)
    for (const LineStats& old : oldFile.lines) {
      const Correspondence::Counterpart& now = correspondence_.counterpartOf(old.id);
      if (now.file == nullptr) continue;
      FileStats& file = files_.try_emplace(now.file->path, FileStats{now.file}).first->second;
      const LineStats row{
          now.line, noId<LineId>,
          old.function != noId<FunctionId> ? correspondence_.newFunctions()[old.function] : old.function};
      const LinePair pair{old.id, old.function,
                          reachedLines[indexOf(old.id)] ? EditImpact::Reached : EditImpact::Untouched};
      if (paired.emplace(Key{&file, row.order()}, pair).second &&
          (now.id == noId<LineId> || !after_->heat.lines[now.id].total))
        file.lines.push_back(row);
    }

  for (auto& [path, file] : files_) {
    std::ranges::sort(file.lines, {}, &LineStats::order);
    for (const LineStats& row : file.lines) {
      const auto found = paired.find({&file, row.order()});
      LinePair& pair = pairs_[&row] = found != paired.end() ? found->second : LinePair();
      if (row.id != noId<LineId> && (unknownLines[indexOf(row.id)] || !correspondence_.knowsNew(row.id)))
        pair.impact = EditImpact::Unknown;
    }
  }
}

Metric Comparison::comparable(Metric metric) const {
  if (hasLikeStacks_) return metric;
  return metric == Metric::Total ? Metric::WithInlined : metric == Metric::Own ? Metric::Self : metric;
}

std::optional<Change> Comparison::judge(std::span<const Count> before, std::span<const Count> after,
                                        EditImpact impact, bool byShare) const {
  if (impact == EditImpact::Unknown) return std::nullopt;
  // Exact counts have no sampling noise, as if they came from countless samples.
  const auto withNoise = [&](Count count) {
    return Count{isExact() ? INT64_MAX : count.samples, count.weight};
  };
  if (!usesSpread_) {
    const Drift& drift = byShare ? driftOfShares_ : drift_;
    return changeBetween(withNoise(pooled(before)), withNoise(pooled(after)),
                         byShare ? shareOf(after_->heat.all, before_.heat.all) : 1,
                         impact == EditImpact::Untouched ? drift.furthest : drift.usual);
  }
  const auto costsOf = [&](std::span<const Count> counts, const Runs& runs) {
    std::vector<RunCost> costs;
    costs.reserve(counts.size());
    for (size_t run = 0; run < counts.size(); ++run)
      costs.push_back({static_cast<double>(counts[run].weight) *
                           (byShare ? shareOf(after_->heat.all, runs.heats[run]->all) : 1),
                       withNoise(counts[run]).samples});
    return costs;
  };
  return changeAmongRuns(costsOf(before, oldRuns_), costsOf(after, newRuns_));
}

const Sums* Comparison::baselineOf(const LineStats& row) const {
  const LinePair& pair = pairs_.at(&row);
  if (pair.impact == EditImpact::Unknown) return nullptr;
  return pair.line != noId<LineId> ? &before_.heat.lines[pair.line] : &noSums;
}

std::optional<Change> Comparison::changeOf(const LineStats& row, Metric metric,
                                           const ViewOptions& options) const {
  if (comparable(metric) != metric) return std::nullopt;
  const auto countsOn = [&](const Runs& runs, LineId line) {
    return runs.counts(
        [&](const Heat& heat) { return line != noId<LineId> ? heat.lines[line][metric] : Count(); });
  };
  const LinePair& pair = pairs_.at(&row);
  return judge(countsOn(oldRuns_, pair.line), countsOn(newRuns_, row.id), pair.impact, options.compareShares);
}

Comparison::EditImpact Comparison::impactOn(const FunctionPair& function) const {
  const auto [old, now] = function;
  if ((old != noId<FunctionId> && !correspondence_.knowsOld(old)) ||
      (now != noId<FunctionId> && (!correspondence_.knowsNew(now) || unknownFunctions_[indexOf(now)])))
    return EditImpact::Unknown;
  return old != noId<FunctionId> && !reachedFunctions_[indexOf(old)] ? EditImpact::Untouched
                                                                     : EditImpact::Reached;
}

const Sums* Comparison::baselineOf(const FunctionPair& function) const {
  if (impactOn(function) == EditImpact::Unknown) return nullptr;
  return function.old != noId<FunctionId> ? &before_.heat.functions[function.old] : &noSums;
}

std::optional<Change> Comparison::changeOf(const FunctionPair& function, Metric metric,
                                           const ViewOptions& options) const {
  if (comparable(metric) != metric) return std::nullopt;
  const auto countsIn = [&](const Runs& runs, FunctionId id) {
    return runs.counts(
        [&](const Heat& heat) { return id != noId<FunctionId> ? heat.functions[id][metric] : Count(); });
  };
  return judge(countsIn(oldRuns_, function.old), countsIn(newRuns_, function.now), impactOn(function),
               options.compareShares);
}

std::optional<Change> Comparison::changeOffLines(const FunctionPair& function,
                                                 const ViewOptions& options) const {
  return judge(oldRuns_.countsOffLines(function.old), newRuns_.countsOffLines(function.now),
               impactOn(function), options.compareShares);
}

std::vector<std::pair<FunctionId, Count>> Comparison::unmatched() const {
  std::vector<std::pair<FunctionId, Count>> ranked;
  for (const FunctionId old : before_.frames().functions.ids()) {
    Count sum;
    for (const Table<FunctionId, Count>& run : oldRuns_.offLines) sum += run[old];
    if (sum) ranked.emplace_back(old, meanOf(sum, before_.heat.runs));
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.weight; });
  return ranked;
}

std::vector<FlameNode> Comparison::flameGraph(Direction direction) const {
  const FlameBaseline baseline{before_.symbolized(), before_.heat, newRuns_.heats, oldRuns_.heats,
                               correspondence_.newFunctions()};
  return heatline::flameGraph(after_->symbolized(), after_->heat, direction, &baseline);
}

std::optional<Change> Comparison::changeOf(const FlameNode& node, const ViewOptions& options) const {
  const bool isRoot = node.function == noId<FunctionId>;
  const EditImpact impact = isRoot           ? EditImpact::Reached
                            : hasLikeStacks_ ? impactOn(pairOf(node.function))
                                             : EditImpact::Unknown;
  return judge(node.baselineRuns, node.runs, impact, options.compareShares);
}

Change Comparison::overall() const {
  if (!isDriftMeasured_) return overallBeyondDrift();
  const auto all = [](const Heat& heat) { return heat.all; };
  return changeBetween(pooled(oldRuns_.counts(all)), pooled(newRuns_.counts(all)));
}

Change Comparison::overallBeyondDrift() const {
  const auto all = [](const Heat& heat) { return heat.all; };
  return *judge(oldRuns_.counts(all), newRuns_.counts(all), EditImpact::Reached, false);
}

/// The hot lines that no edit reaches show how far two runs drift apart by themselves.
Drift Comparison::measuredDrift(double scale) const {
  constexpr double hotShare = 0.005;
  std::vector<std::pair<const LineStats*, const Sums*>> witnesses;
  for (const auto& [row, pair] : pairs_)
    if (pair.impact == EditImpact::Untouched && row->id != noId<LineId> &&
        std::max(shareOf(row->sums.total, after_->heat.all),
                 shareOf(baselineOf(*row)->total, before_.heat.all)) >= hotShare)
      witnesses.emplace_back(row, baselineOf(*row));

  // A caller's total would pass a part of a real change off as drift.
  std::vector<bool> hasChanged(after_->frames().lines.size());
  for (const auto& [row, old] : witnesses)
    hasChanged[indexOf(row->id)] = partBeyondNoise(old->self, row->sums.self, scale) > mostDrift;
  hasChanged = linesAbove(after_->symbolized(), after_->heat, hasChanged);

  std::vector<double> parts;
  for (const auto& [row, old] : witnesses) {
    if (hasChanged[indexOf(row->id)]) continue;
    const auto beyondNoise = [&, row = row, old = old](Metric metric) {
      return partBeyondNoise((*old)[comparable(metric)], row->sums[comparable(metric)], scale);
    };
    double& part = parts.emplace_back(beyondNoise(Metric::Total));
    for (const Metric metric : {Metric::Self, Metric::WithInlined, Metric::Own})
      if (beyondNoise(metric) <= mostDrift) part = std::max(part, beyondNoise(metric));
  }
  const bool isEdited = std::ranges::any_of(
      pairs_, [](const auto& entry) { return entry.second.impact != EditImpact::Untouched; });
  return driftAmong(std::move(parts), !isEdited && overall().isReal);
}

void Comparison::settleDrift(std::optional<double> given) {
  if (given || isExact()) drift_ = driftOfShares_ = {given.value_or(0) / 100, given.value_or(0) / 100};
  usesSpread_ = !given && oldRuns_.heats.size() + newRuns_.heats.size() > 2;
  if (given || usesSpread_ || isExact()) return;

  isDriftMeasured_ = true;
  drift_ = measuredDrift(1);
  // A share hides a drift that all lines have. It also moves when another line's cost changes, which is not
  // drift. So shares take the smaller of the two estimates.
  const Drift ofShares = measuredDrift(shareOf(after_->heat.all, before_.heat.all));
  driftOfShares_ = {std::min(ofShares.usual, drift_.usual), std::min(ofShares.furthest, drift_.furthest)};
  if (drift_.furthest <= leastDrift) return;
  problems_.push_back(
      {Reason::RunsDrift,
       fmt::format("Lines that no edit reaches differ by up to {:.0f}% between the two runs, beyond sampling "
                   "noise. That is put down to the machine, and not shown as a change.",
                   drift_.furthest * 100),
       "Record on a quieter machine, give several runs or, if the runs did different work, use --drift 10 "
       "(the drift setting)."});
}

void Comparison::listProblems() {
  if (!hasLikeStacks_)
    problems_.push_back(
        {Reason::UnlikeBaseline,
         fmt::format("The profile has {} and the baseline has {}, so the cost of calls is not compared.",
                     nameOf(after_->event().stacks), nameOf(before_.event().stacks)),
         "Record both with the same flags."});

  std::set<std::string_view> unpaired;
  for (const auto& [path, file] : files_)
    for (const LineStats& row : file.lines)
      if (file.source->own && baselineOf(row) == nullptr && row.function != noId<FunctionId> &&
          impactOn(pairOf(row.function)) != EditImpact::Unknown)
        unpaired.insert(baseNameOf(path));
  if (!unpaired.empty())
    problems_.push_back(
        {Reason::ComparedByFunction,
         fmt::format("The changed functions of {}{} are compared as a whole, because the text of one of the "
                     "two builds is not known.",
                     *unpaired.begin(),
                     unpaired.size() > 1 ? fmt::format(" and {} more", unpaired.size() - 1) : ""),
         "To compare them line by line, run heatline on a recording before you edit its sources."});
  std::ranges::copy(skewingProblems(before_, *after_), std::back_inserter(problems_));
}

std::vector<Problem> problemsOf(const Snapshot& snapshot, const Comparison* comparison) {
  std::vector<Problem> all = comparison != nullptr ? comparison->problems() : std::vector<Problem>();
  all.insert(all.end(), snapshot.problems.begin(), snapshot.problems.end());
  for (const auto& [path, problem] : snapshot.symbolized().unusedBinaries)
    if (comparison == nullptr || comparison->before().symbolized().unusedBinaries.contains(path))
      all.push_back(problem);
  std::ranges::stable_sort(all, std::greater(), &Problem::severity);
  return all;
}

}  // namespace heatline
