#include "server/workspace/line_matcher.h"

#include <algorithm>

namespace heatline {

LineMatcher::LineMatcher(const Snapshot& now, const Frames& old, SourceHistory& history)
    : now_(now), old_(old), history_(history) {
  const Frames& frames = now.frames();
  for (const Function& function : frames.functions)
    if (function.definition != noId<LineId>)
      definitions_.emplace(function.symbol, frames.lines[function.definition]);
}

std::optional<LineMatcher::Match> LineMatcher::match(const Frame& frame) {
  const Line& line = old_.lines[frame.line];
  const FileMatch& file = fileMatch(line.file);
  if (file.isSameBuild) return Match{file.source, line.number};
  if (!file.byText) return byDistance(line, old_.functions[frame.function]);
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

std::optional<LineMatcher::Match> LineMatcher::byDistance(const Line& line, const Function& function) const {
  if (function.definition == noId<LineId>) return std::nullopt;
  const Line& start = old_.lines[function.definition];
  if (start.file != line.file || line.number < start.number) return std::nullopt;
  const auto nameOf = [](const SourceFile& file) { return std::filesystem::path(file.path).filename(); };
  std::optional<Match> only;
  for (auto [entry, end] = definitions_.equal_range(function.symbol); entry != end; ++entry) {
    const SourceFile& file = now_.frames().files[entry->second.file];
    if (nameOf(file) != nameOf(old_.files[line.file])) continue;
    if (only) return std::nullopt;
    only = {&file, entry->second.number + line.number - start.number};
  }
  return only && !runsOver(*only, line, start) ? only : std::nullopt;
}

/// Whether the function has become so short that the distance leads into the next one.
bool LineMatcher::runsOver(const Match& match, const Line& line, const Line& start) const {
  const auto wasNested = [&](const std::string& symbol) {
    return std::ranges::any_of(old_.functions, [&](const Function& old) {
      if (old.definition == noId<LineId>) return false;
      const Line& place = old_.lines[old.definition];
      return place.file == line.file && place.number > start.number && place.number <= line.number &&
             old.symbol == symbol;
    });
  };
  const Frames& frames = now_.frames();
  return std::ranges::any_of(now_.file(match.file->path)->functions, [&](FunctionId id) {
    const uint32_t number = frames.lines[frames.functions[id].definition].number;
    return number <= match.number && match.number - number < line.number - start.number &&
           !wasNested(frames.functions[id].symbol);
  });
}

}  // namespace heatline
