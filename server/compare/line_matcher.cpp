#include "server/compare/line_matcher.h"

#include <algorithm>

namespace heatline {

namespace {

/// The sampled functions that start below `start` in its file, by line.
std::multimap<uint32_t, std::string_view> definitionsBelow(const Frames& frames, const Line& start) {
  std::multimap<uint32_t, std::string_view> below;
  for (const Function& function : frames.functions)
    if (function.definition != noId<LineId> && frames.lines[function.definition].file == start.file &&
        frames.lines[function.definition].number > start.number)
      below.emplace(frames.lines[function.definition].number, function.symbol);
  return below;
}

}  // namespace

std::string baseNameOf(const std::string& path) { return std::filesystem::path(path).filename(); }

LineMatcher::LineMatcher(const Snapshot& now, const Recording& old, Resolver& resolver,
                         SourceHistory& history)
    : now_(now), old_(old.frames), history_(history) {
  const Frames& frames = now.frames();
  for (const Function& function : frames.functions)
    if (function.definition != noId<LineId>)
      definitions_.emplace(function.symbol, frames.lines[function.definition]);

  std::set<FileId> unknown, unknownNow;
  std::set<std::string> names;
  for (const FileId file : old_.files.ids())
    if (!knowsTexts(file)) {
      unknown.insert(file);
      names.insert(baseNameOf(old_.files[file].path));
    }
  if (unknown.empty()) return;
  for (const FileId file : frames.files.ids())
    if (names.contains(baseNameOf(frames.files[file].path))) unknownNow.insert(file);
  oldShapes_ = resolver.shapes(old, unknown);
  shapes_ = resolver.shapes(now.recording(), unknownNow);
  for (const auto& [function, line] : old_.all)
    if (const LineId start = old_.functions[function].definition;
        line != noId<LineId> && start != noId<LineId> && old_.lines[start].file == old_.lines[line].file)
      lastSampled_[function] = std::max(lastSampled_[function], old_.lines[line].number);
}

std::optional<LineMatcher::Match> LineMatcher::match(const Frame& frame) {
  const Line& line = old_.lines[frame.line];
  const FileMatch& file = fileMatch(line.file);
  if (file.isSameBuild) return Match{file.source, line.number};
  if (!file.byText) return byFunction(line, frame.function);
  const auto number = file.byText->successor(line.number);
  return number ? std::optional(Match{file.source, *number}) : std::nullopt;
}

bool LineMatcher::isEdited(FileId id) {
  const FileMatch& file = fileMatch(id);
  if (file.isSameBuild) return false;
  return file.byText ? file.before != file.after : old_.files[id].own;
}

bool LineMatcher::isEdited(const Function& function) {
  if (function.definition == noId<LineId>) return false;
  const auto [id, start] = old_.lines[function.definition];
  const FileMatch& file = fileMatch(id);
  if (!isEdited(id) || !file.byText) return isEdited(id);
  const uint32_t moved = file.byText->after(start).value_or(0);
  for (uint32_t line = start, end = file.before->endOfBlock(start); line <= end; ++line)
    if (file.byText->after(line) != moved + line - start) return true;
  return false;
}

const LineMatcher::FileMatch& LineMatcher::fileMatch(FileId id) {
  if (const auto known = files_.find(id); known != files_.end()) return known->second;
  const SourceFile& old = old_.files[id];
  const auto textOf = [&](const SourceFile& file) {
    const CompiledText compiled = history_.compiledTextOf(file);
    return compiled.staleReason.empty() ? compiled.text : nullptr;
  };
  // A file that has no samples any more keeps the baseline's numbers, if its text is known.
  const FileRows* rows = now_.file(old.path);
  FileMatch match{rows != nullptr ? rows->source : &old};
  match.isSameBuild = rows != nullptr ? rows->source->builds == old.builds : !old.found || textOf(old);
  if (!match.isSameBuild && rows != nullptr) {
    match.before = textOf(old);
    match.after = textOf(*rows->source);
    if (match.before && match.after) match.byText.emplace(*match.before, *match.after);
  }
  return files_.emplace(id, std::move(match)).first->second;
}

std::optional<LineMatcher::Match> LineMatcher::byFunction(const Line& line, FunctionId id) {
  const Function& function = old_.functions[id];
  if (function.definition == noId<LineId> || old_.lines[function.definition].file != line.file)
    return std::nullopt;
  const auto [entry, isNew] = functions_.try_emplace(id);
  if (isNew) entry->second = functionMatch(id);
  const auto& [file, old, now, partners] = entry->second;
  if (file == nullptr || line.number < old.first) return std::nullopt;

  const uint32_t atDistance = now.first + line.number - old.first;
  std::optional<uint32_t> number;
  if (!partners && atDistance <= now.last) number = atDistance;
  if (partners && partners->contains(line.number)) number = partners->at(line.number);
  if (!partners || !number) doubtful_.insert(function.symbol);
  return number ? std::optional(Match{file, *number}) : std::nullopt;
}

LineMatcher::FunctionMatch LineMatcher::functionMatch(FunctionId id) const {
  const Line& oldStart = old_.lines[old_.functions[id].definition];
  const Line* start = nullptr;
  for (auto [entry, end] = definitions_.equal_range(old_.functions[id].symbol); entry != end; ++entry) {
    if (baseNameOf(now_.frames().files[entry->second.file].path) !=
        baseNameOf(old_.files[oldStart.file].path))
      continue;
    if (start != nullptr) return {};
    start = &entry->second;
  }
  if (start == nullptr) return {};

  // DWARF does not say where a function ends. It is before the next one that was not nested in it. A few
  // lines below the last sample help to hold that one in place.
  constexpr uint32_t linesBelow = 20;
  const uint32_t lastSampled = lastSampled_.at(id);
  FunctionMatch match{&now_.frames().files[start->file],
                      {oldStart.number, lastSampled + linesBelow},
                      {start->number, UINT32_MAX}};
  std::set<std::string_view> nested;
  for (const auto& [number, symbol] : definitionsBelow(old_, oldStart))
    if (number <= lastSampled)
      nested.insert(symbol);
    else
      match.old.last = std::min(match.old.last, number - 1);
  for (const auto& [number, symbol] : definitionsBelow(now_.frames(), *start))
    if (!nested.contains(symbol)) match.now.last = std::min(match.now.last, number - 1);

  if (oldShapes_.contains(oldStart.file) && shapes_.contains(start->file))
    match.partners = alignLines(oldShapes_.at(oldStart.file), match.old, shapes_.at(start->file), match.now);
  return match;
}

}  // namespace heatline
