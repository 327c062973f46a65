#include "server/views/call_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/heat/hottest.h"
#include "resolver/heat/problems.h"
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

std::vector<Call> callsOfTarget(const ViewContext& view, const CallTarget& target, const CallQuery& query) {
  return callsOf(view.snapshot.symbolized(), view.snapshot.heat, {target.line, target.functions}, query);
}

Item callItem(const ViewContext& view, const Call& call, LineId line) {
  Item item = functionItem(view, call.function, call.count);
  if (line != noId<LineId>) item.location = view.locationOf(line);
  item.inlined = call.inlined;
  item.restored = call.restored;
  if (call.via != noId<FunctionId>)
    item.via = functionLabel(view.snapshot.frames().functions[call.via].symbol);
  return item;
}

Item hotCallItem(const ViewContext& view, const HotCall& call, LineId line) {
  Item item = functionItem(view, call.function, call.count);
  if (line != noId<LineId>) item.location = view.locationOf(line);
  item.inlined = call.inlined;
  item.recursive = call.recursive;
  return item;
}

Item callingLineItem(const ViewContext& view, const Item& caller, const Call::OnLine& on) {
  const SourceLocation location = view.locationOf(on.line);
  return {percentLabel(view.share(on.count)), location.code.empty() ? caller.text : location.code, location,
          on.count, view.share(on.count)};
}

void requireSamples(const Snapshot& snapshot) {
  const auto empty = std::ranges::find(snapshot.problems, Reason::EmptyFilter, &Problem::reason);
  if (empty != snapshot.problems.end()) throw Error("no sample passes the filter. {}", empty->remedy);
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
  if (file == nullptr)
    throw withLikelyCause(Error("no sample is in {}", pathLabel(path, view.snapshot.roots())),
                          view.snapshot.symbolized());
  const Placement& placement = view.placementOf(*file->source);
  // Without the source text, the user can only mean a compiled line number.
  const LineStats* row = placement.today ? view.rowAt(*file, line) : file->rowAt(line);
  if (row != nullptr && row->id == noId<LineId>) row = nullptr;
  if (!placement.today) return {file, line, row};
  // An editor counts one more line after the last line end.
  if (line > placement.today->lineCount() + 1)
    throw Error("{} has only {} lines", pathLabel(path, view.snapshot.roots()), placement.today->lineCount());
  line = std::min<size_t>(line, placement.today->lineCount());
  while (line > 0 && !placement.lines.before(line)) --line;
  return {file, placement.lines.before(line).value_or(0), row};
}

}  // namespace

CallTarget targetAt(const ViewContext& view, const std::string& path, uint32_t line) {
  requireSamples(view.snapshot);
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
  requireSamples(view.snapshot);
  std::vector<FunctionId> functions = functionsNamed(view.snapshot.frames(), name);
  std::erase_if(functions, [&](FunctionId id) {
    const Heat* waits = view.snapshot.waits();
    return !view.snapshot.heat.functions[id].total && (waits == nullptr || !waits->functions[id].total);
  });
  if (functions.empty())
    throw withLikelyCause(unsampledFunctionError(view.snapshot.frames(), name), view.snapshot.symbolized());
  return targetOfFunctions(view, std::move(functions));
}

std::vector<Item> callItems(const ViewContext& view, const CallTarget& target, const CallQuery& query,
                            size_t limit) {
  std::vector<Item> items;
  for (const Call& call : callsOfTarget(view, target, query)) {
    if (limit != 0 && items.size() == limit) break;
    Item& item =
        items.emplace_back(callItem(view, call, call.lines.empty() ? noId<LineId> : call.lines.front().line));
    if (query.direction == Direction::Callers && call.lines.empty() && item.location.line)
      item.location.label = pathLabel(item.location.path, view.snapshot.roots()) + " (line unknown)";
    // gcc inlines the split-off part of a function back into it, which is no recursion.
    item.recursive = !call.inlined && (std::ranges::count(target.functions, call.function) > 0 ||
                                       std::ranges::count(query.path, item.function) > 0);
    for (const Call::OnLine& on : call.lines)
      if (query.direction == Direction::Callers &&
          (limit == 0 || item.lines.size() < std::max<size_t>(limit, 2)))
        item.lines.push_back(callingLineItem(view, item, on));
  }
  return items;
}

std::vector<Item> hottestPath(const ViewContext& view, const CallTarget& target) {
  std::vector<Item> items;
  for (const HotCall& call :
       hottestPathOf(view.snapshot.symbolized(), view.snapshot.heat, {target.line, target.functions}))
    items.push_back(hotCallItem(view, call, call.lines.empty() ? noId<LineId> : call.lines.front()));
  return items;
}

std::optional<Item> hottestCallee(const ViewContext& view, const std::string& path, uint32_t line) {
  const LineStats* row = cursorAt(view, path, line).row;
  const CallTarget target = row != nullptr ? CallTarget{"", row->id} : targetAt(view, path, line);
  // A recursion may spend its time on the calling line itself, which is the answer if no call leads on.
  std::optional<Item> here;
  for (const HotCall& call :
       hottestCallsOf(view.snapshot.symbolized(), view.snapshot.heat, {target.line, target.functions}))
    for (const LineId inside : call.lines) {
      Item item = hotCallItem(view, call, inside);
      if (inside != target.line && item.location.line) return item;
      if (inside == target.line && call.recursive) {
        here = std::move(item);
        break;
      }
    }
  return here;
}

}  // namespace heatline
