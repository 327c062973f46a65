#include "server/views/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/support/error.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

Subject subjectOfFunctions(const Scene& scene, std::vector<FunctionId> functions) {
  const Heat& heat = scene.snapshot.heat;
  const FunctionId first = *std::ranges::max_element(
      functions, {}, [&](FunctionId id) { return heat.functions[id].total.weight; });
  std::string title = functionLabel(scene.snapshot.frames().functions[first].symbol);
  if (functions.size() > 1) title += fmt::format(" and {} more", functions.size() - 1);
  std::ranges::sort(functions);
  return {title, noId<LineId>, std::move(functions)};
}

std::vector<Call> callsOfSubject(const Scene& scene, const Subject& subject, Direction direction,
                                 std::span<const std::string> path) {
  return callsOf(scene.snapshot.recording(), scene.snapshot.heat, {subject.line, subject.functions},
                 direction, path);
}

Item callItem(const Scene& scene, const Call& call, LineId line) {
  Item item = functionItem(scene, call.function, call.count);
  if (line != noId<LineId>) item.spot = scene.spotOf(line);
  item.inlined = call.inlined;
  return item;
}

/// A line of today's text, as the profile knows it.
struct Cursor {
  const FileRows* file;
  /// The Line::position of the nearest line at or above it that was compiled.
  uint32_t position;
  /// Null unless the line itself has samples.
  const LineRow* row;
};

Cursor cursorAt(const Scene& scene, const std::string& path, uint32_t line) {
  const FileRows* file = scene.file(path);
  if (file == nullptr) throw Error("no sample is in {}", pathLabel(path, scene.snapshot.roots()));
  const Placement& placement = scene.placementOf(*file->source);
  // Without a text, the only numbers that anybody can have seen are the compiled ones.
  const LineRow* row = placement.today ? scene.rowAt(*file, line) : file->rowAt(line);
  if (row != nullptr && row->id == noId<LineId>) row = nullptr;
  if (!placement.today) return {file, line, row};
  line = std::min<size_t>(line, placement.today->lineCount());
  while (line > 0 && !placement.lines.before(line)) --line;
  return {file, placement.lines.before(line).value_or(0), row};
}

}  // namespace

Subject subjectAt(const Scene& scene, const std::string& path, uint32_t line) {
  const auto [file, position, row] = cursorAt(scene, path, line);
  if (row != nullptr && scene.headOf(row->function) != position)
    return {scene.spotOf(row->id).label, row->id, {row->function}};

  // The innermost function that starts at or above the line, and has samples at or below it.
  const auto& compiled = file->source->compiled;
  uint32_t start = 0;
  for (const LineRow& other : file->lines)
    if (other.id != noId<LineId> && (compiled ? other.line.placed : other.line.number) >= position &&
        scene.headOf(other.function) <= position)
      start = std::max(start, scene.headOf(other.function));
  // Below a function's last sample, only the text tells how far it goes.
  for (const FunctionId id : file->functions)
    if (const uint32_t head = scene.headOf(id); head > start && head <= position && compiled &&
                                                position <= compiled->text->outline().endOfBlock(head))
      start = head;
  std::vector<FunctionId> functions = file->functions;
  std::erase_if(functions, [&](FunctionId id) { return start == 0 || scene.headOf(id) != start; });
  if (functions.empty() && file->isStale()) throw Error("{}", compiled->staleReason);
  if (functions.empty()) throw Error("no sample is on line {} or in a function around it", line);
  return subjectOfFunctions(scene, std::move(functions));
}

Subject subjectCalled(const Scene& scene, const std::string& name) {
  std::vector<FunctionId> functions = functionsCalled(scene.snapshot.frames(), name);
  std::erase_if(functions, [&](FunctionId id) { return !scene.snapshot.heat.functions[id].total; });
  if (functions.empty()) throw unsampledFunctionError(scene.snapshot.frames(), name);
  return subjectOfFunctions(scene, std::move(functions));
}

std::vector<Item> callItems(const Scene& scene, const Subject& subject, Direction direction,
                            std::span<const std::string> path, size_t limit) {
  std::vector<Item> items;
  for (const Call& call : callsOfSubject(scene, subject, direction, path)) {
    if (limit != 0 && items.size() == limit) break;
    items.push_back(callItem(scene, call, call.lines.empty() ? noId<LineId> : call.lines.front()));
  }
  return items;
}

std::vector<Item> hottestPath(const Scene& scene, const Subject& subject) {
  constexpr size_t longest = 24;
  std::vector<Item> items;
  std::vector<std::string> path;
  for (std::vector<FunctionId> seen = subject.functions; path.size() < longest;) {
    const std::vector<Call> calls = callsOfSubject(scene, subject, Direction::Callees, path);
    // gcc inlines the split-off part of a function back into it.
    const auto isOwnPart = [&](const Call& call) {
      return call.inlined && !seen.empty() && call.function == seen.back();
    };
    const auto next = std::ranges::find_if(calls, [&](const Call& call) {
      return std::ranges::count(seen, call.function) == 0 || isOwnPart(call);
    });
    // What is left of a leaf's time is the interrupts that happened to hit it.
    if (next == calls.end() || (!items.empty() && shareOf(next->count, items.back().count) < 0.05)) break;
    path.push_back(scene.snapshot.frames().keyOf(next->function));
    if (!isOwnPart(*next))
      items.push_back(callItem(scene, *next, next->lines.empty() ? noId<LineId> : next->lines.front()));
    seen.push_back(next->function);
  }
  return items;
}

std::optional<Item> hottestCallee(const Scene& scene, const std::string& path, uint32_t line) {
  const LineRow* row = cursorAt(scene, path, line).row;
  const Subject subject = row != nullptr ? Subject{"", row->id} : subjectAt(scene, path, line);
  for (const Call& call : callsOfSubject(scene, subject, Direction::Callees, {}))
    for (const LineId inside : call.lines) {
      // A recursive call is the hottest line of its own callee, and would be followed for ever.
      const bool isRecursion =
          row != nullptr && call.function == row->function &&
          std::ranges::any_of(callsOfSubject(scene, {"", inside}, Direction::Callees, {}),
                              [&](const Call& further) { return further.function == call.function; });
      if (Item item = callItem(scene, call, inside); inside != subject.line && !isRecursion && item.spot.line)
        return item;
    }
  return std::nullopt;
}

}  // namespace heatline
