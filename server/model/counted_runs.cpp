#include "server/model/counted_runs.h"

#include "resolver/support/words.h"
#include "server/sources/compiled_source.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

/// Whether the variable is declared without a value, and not named again before line `line`.
bool isUnset(const std::string& name, const SourceText& text, uint32_t declared, uint32_t line) {
  const std::string_view declaration = text.line(declared);
  const std::vector<std::string_view> words = wordsIn(declaration);
  const auto own = std::ranges::find(words, name);
  if (own == words.end() || std::ranges::any_of(words, [](std::string_view word) {
        return text::isOneOf(word, {"static", "extern", "thread_local"});
      }))
    return false;
  const std::string_view after = declaration.substr(own->data() - declaration.data());
  const size_t end = after.find_first_of(",;=({:)");
  if (end == after.npos || (after[end] != ',' && after[end] != ';') || std::ranges::count(words, name) > 1)
    return false;
  for (uint32_t between = declared + 1; between < line; ++between)
    if (containsWord(text.line(between), name)) return false;
  return true;
}

}  // namespace

void dropMisleading(RunCounts& counts) {
  for (LineRuns& line : counts.lines) {
    const auto& compiled = counts.files[line.file].compiled;
    if (!compiled || line.placed == 0) continue;
    if (line.startsTurn && startsLoop(compiled->text->line(line.placed))) line.whyNot = Uncountable::LoopHead;
    for (VariableValues& local : line.values)
      if (local.declaredLine != 0 &&
          isUnset(local.variable, *compiled->text, local.declaredLine + line.placed - line.line, line.placed))
        local = {
            .fetch = {local.fetch.name}, .whyNot = "nothing sets it before this line", .runs = local.runs};
  }
}

bool shareBuild(const Run& one, const Run& other) {
  const auto isSameBuild = [&](const Object& first, const Object& second) {
    if (!first.buildId.empty() && !second.buildId.empty()) return first.buildId.matches(second.buildId);
    const auto changed = first.path == second.path ? statusChangeTime(first.path) : std::nullopt;
    return changed && *changed < std::min(one.endTime(), other.endTime());
  };
  const SymbolizedProfile& own = *one.symbolized;
  for (const ObjectId id : own.objects.ids())
    for (const Object& object : other.symbolized->profile.objects)
      if (!own.objects[id].isSystem && isSameBuild(own.profile.objects[id], object)) return true;
  return false;
}

}  // namespace heatline
