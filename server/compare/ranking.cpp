#include "server/compare/ranking.h"

#include <algorithm>
#include <cmath>

namespace heatline {
namespace {

void offer(RankedChanges& changes, const std::optional<Change>& change, RankedChange entry) {
  if (!change || !change->isReal) return;
  entry.change = *change;
  (change->difference < 0 ? changes.gains : changes.losses).push_back(entry);
}

RankedChanges ranked(RankedChanges changes, size_t limit) {
  for (std::vector<RankedChange>* list : {&changes.gains, &changes.losses}) {
    std::ranges::stable_sort(*list, std::greater(),
                             [](const RankedChange& entry) { return std::abs(entry.change.difference); });
    if (limit != 0 && list->size() > limit) list->resize(limit);
  }
  return changes;
}

/// Returns the functions that have a cost under the ranking metric in either run.
std::vector<Comparison::FunctionPair> rankedFunctions(const Comparison& comparison) {
  const auto isCharged = [&](const Snapshot& snapshot, FunctionId id) {
    return id != noId<FunctionId> && snapshot.heat.functions[id][comparison.ranking()];
  };
  std::vector<Comparison::FunctionPair> pairs;
  for (const FunctionId now : comparison.after().frames().functions.ids())
    if (const auto pair = comparison.pairOf(now);
        isCharged(comparison.after(), now) || isCharged(comparison.before(), pair.old))
      pairs.push_back(pair);
  for (const FunctionId old : comparison.before().frames().functions.ids())
    if (comparison.correspondence().newFunctions()[old] == noId<FunctionId> &&
        isCharged(comparison.before(), old))
      pairs.push_back({old, noId<FunctionId>});
  return pairs;
}

}  // namespace

RankedChanges changedLines(const Comparison& comparison, const ViewOptions& options, size_t limit) {
  RankedChanges changes;
  const auto offerLines = [&](Metric metric) {
    for (const auto& [path, file] : comparison.files())
      for (const LineStats& row : file.lines)
        if (metric != Metric::Total || file.source->own || !comparison.after().heat.own)
          offer(changes, comparison.changeOf(row, metric, options),
                {{}, &file, &row, {comparison.oldFunctionOf(row), row.function}, metric});
  };
  offerLines(comparison.ranking());
  for (const Comparison::FunctionPair& function : rankedFunctions(comparison))
    offer(changes, comparison.changeOffLines(function, options),
          {.function = function, .metric = comparison.ranking()});
  // Many small changes, or cost that has moved from one caller to another, show only in the totals.
  if (changes.gains.empty() && changes.losses.empty()) offerLines(Metric::Total);
  return ranked(std::move(changes), limit);
}

RankedChanges changedFunctions(const Comparison& comparison, const ViewOptions& options, size_t limit) {
  RankedChanges changes;
  for (const Comparison::FunctionPair& function : rankedFunctions(comparison))
    offer(changes, comparison.changeOf(function, comparison.ranking(), options),
          {.function = function, .metric = comparison.ranking()});
  return ranked(std::move(changes), limit);
}

std::pair<const Frames*, const Function*> functionOf(const Comparison::FunctionPair& function,
                                                     const Comparison& comparison) {
  const bool isNew = function.now != noId<FunctionId>;
  const Frames& frames = (isNew ? comparison.after() : comparison.before()).frames();
  const FunctionId id = isNew ? function.now : function.old;
  return {&frames, id != noId<FunctionId> ? &frames.functions[id] : nullptr};
}

}  // namespace heatline
