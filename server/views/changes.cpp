#include "server/views/changes.h"

#include "server/compare/ranking.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

SourceLocation fileLocation(const ViewContext& view, const Frames& frames, const Function& function) {
  if (function.definition == noId<LineId>) return {};
  return {.label = pathLabel(frames.fileOf(function.definition).path, view.snapshot.roots())};
}

Item changedFunctionItem(const ViewContext& view, const RankedChange& ranked) {
  if (const FunctionId now = ranked.function.now; now != noId<FunctionId>)
    return functionItem(view, now, view.snapshot.heat.functions[now][ranked.metric]);
  const auto [frames, function] = functionOf(ranked.function, *view.comparison);
  Item item{.text = functionLabel(function->symbol), .symbol = function->symbol};
  if (function->definition == noId<LineId>) return item;
  const auto& now = view.comparison->correspondence().counterpartOf(function->definition);
  item.location =
      now.file != nullptr ? view.locationOf(*now.file, now.line) : fileLocation(view, *frames, *function);
  return item;
}

/// Returns the suffix that explains a row without a line in the list of changed lines.
const char* offLinesNote(const ViewContext& view, const RankedChange& ranked) {
  const FunctionId now = ranked.function.now;
  if (functionOf(ranked.function, *view.comparison).second->definition == noId<LineId>) return "";
  if (now == noId<FunctionId>) return " (no longer sampled)";
  return view.comparison->correspondence().isComparedAsWhole(now) ? " (as a whole)" : " (removed lines)";
}

std::vector<Item> changeItems(const ViewContext& view, const std::vector<RankedChange>& changes,
                              bool areLines) {
  std::vector<Item> items;
  for (const RankedChange& ranked : changes) {
    Item& item = items.emplace_back(
        ranked.row != nullptr ? lineItem(view, *ranked.file, *ranked.row, ranked.row->sums[ranked.metric])
                              : changedFunctionItem(view, ranked));
    if (const Function* function = functionOf(ranked.function, *view.comparison).second;
        item.text.empty() && function != nullptr)
      item.text = functionLabel(function->symbol);
    if (areLines && ranked.row == nullptr) item.text += offLinesNote(view, ranked);
    item.figure = view.changeLabel(ranked.change);
  }
  return items;
}

std::vector<Item> unmatchedItems(const ViewContext& view, size_t limit) {
  const Snapshot& before = view.comparison->before();
  std::vector<Item> items;
  const auto add = [&](std::string text, SourceLocation location, const Count& count) {
    items.push_back({view.weightLabel(count), std::move(text), std::move(location), count,
                     shareOf(count, before.heat.all)});
  };
  Count rest;
  for (const auto& [id, count] : view.comparison->unmatched()) {
    const Function& function = before.frames().functions[id];
    // Every run has other stray samples in the kernel and in stripped libraries.
    const bool isStray = function.definition == noId<LineId> && shareOf(count, before.heat.all) < 0.01;
    if (isStray || (limit != 0 && items.size() == limit))
      rest += count;
    else
      add(functionLabel(function.symbol), fileLocation(view, before.frames(), function), count);
  }
  if (rest) add(items.empty() ? "functions without lines" : "all other functions", {}, rest);
  return items;
}

}  // namespace

Changes changes(const ViewContext& view, size_t limit) {
  if (view.comparison == nullptr) return {};
  const RankedChanges lines = changedLines(*view.comparison, view.options, limit),
                      functions = changedFunctions(*view.comparison, view.options, limit);
  return {changeItems(view, lines.gains, true), changeItems(view, lines.losses, true),
          changeItems(view, functions.gains, false), changeItems(view, functions.losses, false),
          unmatchedItems(view, limit)};
}

}  // namespace heatline
