#include "server/views/call_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/support/error.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

CallTarget targetOfFunctions(const ViewContext& view, std::vector<FunctionId> functions) {
  const Heat& heat = view.snapshot.heat;
  const FunctionId first = *std::ranges::max_element(
      functions, {}, [&](FunctionId id) { return heat.functions[id].total.weight; });
  std::string title = functionLabel(view.snapshot.frames().functions[first].symbol);
  if (functions.size() > 1) title += fmt::format(" and {} more", functions.size() - 1);
  std::ranges::sort(functions);
  return {title, noId<LineId>, std::move(functions)};
}

std::vector<Call> callsOfTarget(const ViewContext& view, const CallTarget& target, Direction direction,
                                std::span<const std::string> path) {
  return callsOf(view.snapshot.symbolized(), view.snapshot.heat, {target.line, target.functions}, direction,
                 path);
}

Item callItem(const ViewContext& view, const Call& call, LineId line) {
  Item item = functionItem(view, call.function, call.count);
  if (line != noId<LineId>) item.location = view.locationOf(line);
  item.inlined = call.inlined;
  return item;
}

/// A line of today's text, as the profile knows it.
struct Cursor {
  const FileStats* file;
  /// The Line::position of the nearest line at or above it that was compiled.
  uint32_t position;
  /// Null unless the line itself has samples.
  const LineStats* row;
};

Cursor cursorAt(const ViewContext& view, const std::string& path, uint32_t line) {
  const FileStats* file = view.file(path);
  if (file == nullptr) throw Error("no sample is in {}", pathLabel(path, view.snapshot.roots()));
  const Placement& placement = view.placementOf(*file->source);
  // Without the source text, the user can only mean a compiled line number.
  const LineStats* row = placement.today ? view.rowAt(*file, line) : file->rowAt(line);
  if (row != nullptr && row->id == noId<LineId>) row = nullptr;
  if (!placement.today) return {file, line, row};
  line = std::min<size_t>(line, placement.today->lineCount());
  while (line > 0 && !placement.lines.before(line)) --line;
  return {file, placement.lines.before(line).value_or(0), row};
}

}  // namespace

CallTarget targetAt(const ViewContext& view, const std::string& path, uint32_t line) {
  const auto [file, position, row] = cursorAt(view, path, line);
  if (row != nullptr && view.headOf(row->function) != position)
    return {view.locationOf(row->id).label, row->id, {row->function}};

  // The innermost function that starts at or above the line, and has samples at or below it.
  const auto& compiled = file->source->compiled;
  uint32_t start = 0;
  for (const LineStats& other : file->lines)
    if (other.id != noId<LineId> && (compiled ? other.line.placed : other.line.number) >= position &&
        view.headOf(other.function) <= position)
      start = std::max(start, view.headOf(other.function));
  // Below a function's last sample, only the source text shows where the function ends.
  for (const FunctionId id : file->functions)
    if (const uint32_t head = view.headOf(id); head > start && head <= position && compiled &&
                                               position <= compiled->text->outline().endOfBlock(head))
      start = head;
  std::vector<FunctionId> functions = file->functions;
  std::erase_if(functions, [&](FunctionId id) { return start == 0 || view.headOf(id) != start; });
  if (functions.empty() && file->isStale()) throw Error("{}", compiled->staleReason);
  if (functions.empty()) throw Error("no sample is on line {} or in a function around it", line);
  return targetOfFunctions(view, std::move(functions));
}

CallTarget targetNamed(const ViewContext& view, const std::string& name) {
  std::vector<FunctionId> functions = functionsNamed(view.snapshot.frames(), name);
  std::erase_if(functions, [&](FunctionId id) { return !view.snapshot.heat.functions[id].total; });
  if (functions.empty()) throw unsampledFunctionError(view.snapshot.frames(), name);
  return targetOfFunctions(view, std::move(functions));
}

std::vector<Item> callItems(const ViewContext& view, const CallTarget& target, Direction direction,
                            std::span<const std::string> path, size_t limit) {
  std::vector<Item> items;
  for (const Call& call : callsOfTarget(view, target, direction, path)) {
    if (limit != 0 && items.size() == limit) break;
    items.push_back(callItem(view, call, call.lines.empty() ? noId<LineId> : call.lines.front()));
  }
  return items;
}

std::vector<Item> hottestPath(const ViewContext& view, const CallTarget& target) {
  constexpr size_t longest = 24;
  std::vector<Item> items;
  std::vector<std::string> path;
  for (std::vector<FunctionId> seen = target.functions; path.size() < longest;) {
    const std::vector<Call> calls = callsOfTarget(view, target, Direction::Callees, path);
    // gcc inlines the split-off part of a function back into it.
    const auto isOwnPart = [&](const Call& call) {
      return call.inlined && !seen.empty() && call.function == seen.back();
    };
    const auto next = std::ranges::find_if(calls, [&](const Call& call) {
      return std::ranges::count(seen, call.function) == 0 || isOwnPart(call);
    });
    // A callee below 5% ends the path, since a leaf's only callees are interrupts that hit it.
    if (next == calls.end() || (!items.empty() && shareOf(next->count, items.back().count) < 0.05)) break;
    path.push_back(view.snapshot.frames().keyOf(next->function));
    if (!isOwnPart(*next))
      items.push_back(callItem(view, *next, next->lines.empty() ? noId<LineId> : next->lines.front()));
    seen.push_back(next->function);
  }
  return items;
}

std::optional<Item> hottestCallee(const ViewContext& view, const std::string& path, uint32_t line) {
  const LineStats* row = cursorAt(view, path, line).row;
  const CallTarget target = row != nullptr ? CallTarget{"", row->id} : targetAt(view, path, line);
  for (const Call& call : callsOfTarget(view, target, Direction::Callees, {}))
    for (const LineId inside : call.lines) {
      // A recursive call is the hottest line of its own callee, and would be followed for ever.
      const bool isRecursion =
          row != nullptr && call.function == row->function &&
          std::ranges::any_of(callsOfTarget(view, {"", inside}, Direction::Callees, {}),
                              [&](const Call& further) { return further.function == call.function; });
      if (Item item = callItem(view, call, inside);
          inside != target.line && !isRecursion && item.location.line)
        return item;
    }
  return std::nullopt;
}

}  // namespace heatline
