#include "server/views/changes.h"

#include "server/compare/ranking.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

Item changedFunctionItem(const Scene& scene, const RankedChange& ranked) {
  if (const FunctionId now = ranked.function.now; now != noId<FunctionId>)
    return functionItem(scene, now, scene.snapshot.heat.functions[now].*ranked.sum);
  const auto [frames, function] = functionOf(ranked.function, *scene.comparison);
  Item item{.text = functionLabel(function->symbol), .symbol = function->symbol};
  if (function->definition != noId<LineId>) {
    const Line& head = frames->lines[function->definition];
    const auto& now = scene.comparison->correspondence().counterpartOf(function->definition);
    item.spot = now.file != nullptr
                    ? scene.spotOf(*now.file, now.line)
                    : Spot{.label = pathLabel(frames->files[head.file].path, scene.snapshot.roots())};
  }
  return item;
}

/// What a row without a line stands for.
const char* offLinesNote(const Scene& scene, const RankedChange& ranked) {
  const FunctionId now = ranked.function.now;
  if (functionOf(ranked.function, *scene.comparison).second->definition == noId<LineId>) return "";
  if (now == noId<FunctionId>) return " (no longer sampled)";
  return scene.comparison->correspondence().isComparedAsWhole(now) ? " (as a whole)" : " (removed lines)";
}

std::vector<Item> changeItems(const Scene& scene, const std::vector<RankedChange>& changes, bool areLines) {
  std::vector<Item> items;
  for (const RankedChange& ranked : changes) {
    Item& item = items.emplace_back(
        ranked.row != nullptr ? lineItem(scene, *ranked.file, *ranked.row, ranked.row->sums.*ranked.sum)
                              : changedFunctionItem(scene, ranked));
    if (const Function* function = functionOf(ranked.function, *scene.comparison).second;
        item.text.empty() && function != nullptr)
      item.text = functionLabel(function->symbol);
    if (areLines && ranked.row == nullptr) item.text += offLinesNote(scene, ranked);
    item.figure = scene.changeLabel(ranked.change);
  }
  return items;
}

std::vector<Item> unmatchedItems(const Scene& scene, size_t limit) {
  const Snapshot& before = scene.comparison->before();
  std::vector<Item> items;
  const auto add = [&](std::string text, Spot spot, const Count& count) {
    items.push_back(
        {scene.weightLabel(count), std::move(text), std::move(spot), count, shareOf(count, before.heat.all)});
  };
  Count rest;
  for (const auto& [id, count] : scene.comparison->unmatched()) {
    const Function& function = before.frames().functions[id];
    // Every run has other stray samples in the kernel and in stripped libraries.
    const bool isStray = function.definition == noId<LineId> && shareOf(count, before.heat.all) < 0.01;
    if (isStray || (limit != 0 && items.size() == limit))
      rest += count;
    else if (function.definition == noId<LineId>)
      add(functionLabel(function.symbol), {}, count);
    else
      add(functionLabel(function.symbol),
          {.label = pathLabel(before.frames().files[before.frames().lines[function.definition].file].path,
                              scene.snapshot.roots())},
          count);
  }
  if (rest) add(items.empty() ? "functions without lines" : "all other functions", {}, rest);
  return items;
}

}  // namespace

Changes changes(const Scene& scene, size_t limit) {
  if (scene.comparison == nullptr) return {};
  const RankedChanges lines = changedLines(*scene.comparison, scene.look, limit),
                      functions = changedFunctions(*scene.comparison, scene.look, limit);
  return {changeItems(scene, lines.gains, true), changeItems(scene, lines.losses, true),
          changeItems(scene, functions.gains, false), changeItems(scene, functions.losses, false),
          unmatchedItems(scene, limit)};
}

}  // namespace heatline
