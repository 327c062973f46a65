#include "server/views/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "resolver/core/error.h"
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

/// The file and the compiled number of the nearest line at or above today's `line` that was compiled.
struct Cursor {
  const FileRows* file;
  uint32_t number;
  /// Null unless today's line itself has samples.
  const LineRow* row;
  /// May be null.
  TextPointer compiled;
};

Cursor cursorAt(const Scene& scene, const std::string& path, uint32_t line) {
  const FileRows* file = scene.snapshot.file(path);
  if (file == nullptr) throw Error("no sample is in {}", pathLabel(path, scene.snapshot.roots()));
  const Placement& placement = scene.placementOf(*file->source);
  if (placement.withheld) throw Error("{}", placement.staleReason);
  // Without a text, the only numbers that anybody can have seen are the compiled ones.
  const auto compiled = [&] { return placement.today ? placement.lines.before(line) : std::optional(line); };
  const LineRow* row = Snapshot::row(*file, compiled().value_or(0));
  if (placement.today) line = std::min<size_t>(line, placement.today->lineCount());
  while (line > 0 && !compiled()) --line;
  return {file, compiled().value_or(0), row != nullptr && row->id != noId<LineId> ? row : nullptr,
          placement.compiled};
}

}  // namespace

Subject subjectAt(const Scene& scene, const std::string& path, uint32_t line) {
  const Frames& frames = scene.snapshot.frames();
  const auto [file, number, row, compiled] = cursorAt(scene, path, line);
  const auto startOf = [&](FunctionId id) {
    const LineId definition = frames.functions[id].definition;
    return definition != noId<LineId> ? frames.lines[definition].number : 0;
  };
  if (row != nullptr && startOf(row->function) != number)
    return {scene.spotOf(row->id).label, row->id, {row->function}};

  // The innermost function that starts at or above the line, and has samples at or below it.
  uint32_t start = 0;
  for (const LineRow& other : file->lines)
    if (other.function != noId<FunctionId> && other.number >= number && startOf(other.function) <= number)
      start = std::max(start, startOf(other.function));
  // Below a function's last sample, only the text tells how far it goes.
  for (const FunctionId id : file->functions)
    if (startOf(id) > start && startOf(id) <= number && compiled &&
        number <= compiled->endOfBlock(startOf(id)))
      start = startOf(id);
  std::vector<FunctionId> functions = file->functions;
  std::erase_if(functions, [&](FunctionId id) { return startOf(id) != start; });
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
