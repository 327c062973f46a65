#include "server/compare/correspondence.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "resolver/names/demangle.h"
#include "server/sources/compiled_source.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

/// By the name of each object: whether any of its locations has a line.
std::map<std::string_view, bool> objectsWithLines(const SymbolizedProfile& symbolized) {
  std::vector<bool> isSampled(symbolized.objects.size()), hasLines(isSampled.size());
  for (const LocationId id : symbolized.frames.chains.ids()) {
    const uint32_t object = indexOf(symbolized.profile.locations[id].object);
    isSampled[object] = true;
    if (!symbolized.frames.chains[id].reason) hasLines[object] = true;
  }
  std::map<std::string_view, bool> byName;
  for (const ObjectId id : symbolized.objects.ids())
    if (isSampled[indexOf(id)])
      byName[baseNameOf(symbolized.profile.objects[id].path)] |= hasLines[indexOf(id)];
  return byName;
}

std::string_view objectNameOf(const SymbolizedProfile& symbolized, FunctionId function) {
  return baseNameOf(symbolized.profile.objects[symbolized.frames.functions[function].object].path);
}

/// Marks as unknown each function that has lines in `one` run and only a name in the `other`, as when its
/// unit was compiled without -g. The functions that are inlined into it cannot be seen there either.
void markCodeWithoutLines(const Frames& one, const Table<FunctionId, FileId>& files,
                          std::vector<bool>& unknown, const Frames& other,
                          const Table<FunctionId, FileId>& otherFiles, std::vector<bool>& otherUnknown) {
  std::unordered_map<std::string_view, FunctionId> withoutLines;
  for (const FunctionId id : other.functions.ids())
    if (otherFiles[id] == noId<FileId>) withoutLines.emplace(other.functions[id].symbol, id);
  for (const FunctionId id : other.functions.ids())
    if (otherFiles[id] != noId<FileId>) withoutLines.erase(other.functions[id].symbol);
  for (const LocationId location : one.chains.ids()) {
    const FunctionId outermost = one.at(location).back().function;
    const auto namesake = withoutLines.find(one.functions[outermost].symbol);
    if (files[outermost] == noId<FileId> || namesake == withoutLines.end()) continue;
    otherUnknown[indexOf(namesake->second)] = true;
    for (const Frame& frame : one.at(location)) unknown[indexOf(frame.function)] = true;
  }
}

}  // namespace

Correspondence::Correspondence(const SymbolizedProfile& before, const SymbolizedProfile& after)
    : before_(before),
      after_(after),
      old_(before.frames),
      new_(after.frames),
      files_(old_, new_),
      oldFiles_(filesOfFunctions(old_)),
      newFiles_(filesOfFunctions(new_)),
      newFunctions_(old_.functions.size(), noId<FunctionId>),
      oldFunctions_(new_.functions.size(), noId<FunctionId>),
      unknownOld_(old_.functions.size()),
      unknownNew_(new_.functions.size()),
      unknownNewLines_(new_.lines.size()) {
  matchFiles();
  for (const FileId file : old_.files.ids()) editedFiles_.push_back(findsEditIn(file));
  for (const LineId id : new_.lines.ids()) {
    const Line& line = new_.lines[id];
    if (line.placed != 0) byPlace_.emplace(std::pair(line.file, line.placed), id);
    byNumber_.emplace(std::pair(line.file, line.number), id);
  }
  for (const Line& line : old_.lines) lines_.add(matchLine(line));
  matchFunctions();
  findUnknownFunctions();
  findUnknownLines();
}

void Correspondence::matchFiles() {
  for (const FileId id : old_.files.ids()) {
    FileMatch& match = matches_[matches_.add({})];
    if (files_.partners[id] == noId<FileId>) continue;
    const SourceFile &old = old_.files[id], &now = new_.files[files_.partners[id]];
    match = {&now, areOneBuild(old, now)};
    if (!old.compiled || !now.compiled) continue;
    match.oldText = old.compiled->text.get();
    match.newText = now.compiled->text.get();
    match.lines = LineMap(*match.oldText, *match.newText);
  }
}

Correspondence::Counterpart Correspondence::matchLine(const Line& old) const {
  using enum Counterpart::Kind;
  const FileMatch& match = matches_[old.file];
  if (match.now == nullptr) return {Paired, &old_.files[old.file], old};
  const FileId file = files_.partners[old.file];
  const bool isByText = match.oldText != nullptr && old.placed != 0;
  const uint32_t placed =
      isByText ? successorOf(old.placed, match.lines, *match.oldText, *match.newText).value_or(0) : 0;

  if (const auto same = byPlace_.find({file, placed}); same != byPlace_.end())
    return {Paired, match.now, new_.lines[same->second], same->second};
  if (const auto same = byNumber_.find({file, old.number});
      match.isOneBuild && same != byNumber_.end() && (placed == 0 || new_.lines[same->second].placed == 0))
    return {Paired, match.now, new_.lines[same->second], same->second};
  if (match.isOneBuild) return {Paired, match.now, {file, old.number, placed}};
  if (placed != 0) return {Paired, match.now, {file, placed, placed}};
  return {isByText ? Removed : Unknown};
}

/// Pairs the functions that are left and have one key, if it is theirs alone. An empty key pairs nothing.
template <class OldKey, class NewKey>
void Correspondence::pairFunctionsBy(OldKey oldKeyOf, NewKey newKeyOf) {
  std::unordered_map<std::string, std::pair<std::vector<FunctionId>, std::vector<FunctionId>>> groups;
  for (const FunctionId old : old_.functions.ids())
    if (newFunctions_[old] == noId<FunctionId>) groups[oldKeyOf(old)].first.push_back(old);
  for (const FunctionId now : new_.functions.ids())
    if (oldFunctions_[now] == noId<FunctionId>) groups[newKeyOf(now)].second.push_back(now);
  for (const auto& [key, group] : groups)
    if (const auto& [olds, news] = group; !key.empty() && olds.size() == 1 && news.size() == 1) {
      newFunctions_[olds[0]] = news[0];
      oldFunctions_[news[0]] = olds[0];
    }
}

void Correspondence::matchFunctions() {
  // A function's place is the line of its definition where that is paired, else its file, else its object.
  const auto definitionOf = [&](FunctionId old) {
    const LineId line = old_.functions[old].definition;
    return line != noId<LineId> && lines_[line].file != &old_.files[old_.lines[line].file] ? lines_[line]
                                                                                           : Counterpart();
  };
  const auto oldHome = [&](FunctionId id) {
    if (oldFiles_[id] == noId<FileId>) return std::string(objectNameOf(before_, id));
    const SourceFile* now = matches_[oldFiles_[id]].now;
    return now != nullptr ? now->path : old_.files[oldFiles_[id]].path;
  };
  const auto newHome = [&](FunctionId id) {
    return newFiles_[id] != noId<FileId> ? new_.files[newFiles_[id]].path
                                         : std::string(objectNameOf(after_, id));
  };
  const auto keyOf = [](const auto& place, std::string_view name) {
    return fmt::format("{}\n{}", place, name);
  };
  const auto mangled = [](const Function& function) { return function.symbol; };
  const auto readable = [](const Function& function) { return readableName(function.symbol); };
  // A function that was renamed, or a lambda that got another number, still has its head. The instances of a
  // template share theirs, and are told apart by their arguments.
  const auto unnamed = [](const Function& function) {
    const std::string name = readableName(function.symbol);
    return function.isImplicit || replaceTemplateArguments(name, "") != name ? name : "";
  };
  const auto pairByHead = [&](auto nameOf, bool onlyEdited) {
    const auto lineKey = [&](LineId line, const Function& function) {
      return line != noId<LineId> ? keyOf(indexOf(line), nameOf(function)) : "";
    };
    pairFunctionsBy(
        [&](FunctionId id) {
          const bool isWanted = !onlyEdited || (oldFiles_[id] != noId<FileId> && isEdited(oldFiles_[id]));
          return isWanted ? lineKey(definitionOf(id).id, old_.functions[id]) : "";
        },
        [&](FunctionId id) { return lineKey(new_.functions[id].definition, new_.functions[id]); });
  };
  pairByHead(mangled, false);
  pairByHead(readable, false);
  pairByHead(unnamed, true);

  // If a function's head is still there, it is not paired with a namesake, such as another lambda. Exports
  // give readable names, and may not say where a function starts.
  std::set<LineId> newHeads;
  for (const Function& function : new_.functions)
    if (function.definition != noId<LineId>) newHeads.insert(function.definition);
  const auto pairByName = [&](auto nameOf) {
    pairFunctionsBy(
        [&](FunctionId id) {
          const Counterpart head = definitionOf(id);
          const bool isElsewhere = !newHeads.empty() && head.kind == Counterpart::Kind::Paired &&
                                   (head.id == noId<LineId> || newHeads.contains(head.id));
          return isElsewhere ? "" : keyOf(oldHome(id), nameOf(old_.functions[id]));
        },
        [&](FunctionId id) { return keyOf(newHome(id), nameOf(new_.functions[id])); });
  };
  pairByName(mangled);
  pairByName(readable);
  pairFunctionsBy(
      [&](FunctionId id) { return hasLeftItsFile(id) ? readableName(old_.functions[id].symbol) : ""; },
      [&](FunctionId id) { return readableName(new_.functions[id].symbol); });
}

/// Whether there is no sign that the function is still in its old file.
bool Correspondence::hasLeftItsFile(FunctionId old) const {
  if (oldFiles_[old] == noId<FileId>) return true;
  const SourceFile* now = matches_[oldFiles_[old]].now;
  const auto& compiled = now != nullptr ? now->compiled : old_.files[oldFiles_[old]].compiled;
  if (!compiled) return now == nullptr;
  const std::string name = replaceTemplateArguments(readableName(old_.functions[old].symbol), "");
  const SourceText& text = now != nullptr ? *compiled->text : *compiled->onDisk.text;
  const auto isIt = [&](const Outline::Function& function) {
    return trailingWord(function.name) == trailingWord(name);
  };
  return !trailingWord(name).empty() && std::ranges::none_of(text.outline().functions(), isIt);
}

void Correspondence::findUnknownFunctions() {
  // A binary that gives lines in one run only has other functions there: none, or none that are inlined.
  const std::map<std::string_view, bool> oldObjects = objectsWithLines(before_),
                                         newObjects = objectsWithLines(after_);
  const auto differs = [&](std::string_view object) {
    return oldObjects.contains(object) && newObjects.contains(object) &&
           oldObjects.at(object) != newObjects.at(object);
  };
  // A function that is left over may be one of its namesakes that are left over on the other side.
  std::map<std::string, std::vector<FunctionId>> leftOver;
  for (const FunctionId old : old_.functions.ids()) {
    unknownOld_[indexOf(old)] = differs(objectNameOf(before_, old));
    const LineId head = old_.functions[old].definition;
    if (newFunctions_[old] == noId<FunctionId> &&
        (head == noId<LineId> || lines_[head].kind != Counterpart::Kind::Paired))
      leftOver[readableName(old_.functions[old].symbol)].push_back(old);
  }
  for (const FunctionId now : new_.functions.ids()) {
    unknownNew_[indexOf(now)] = differs(objectNameOf(after_, now));
    if (oldFunctions_[now] != noId<FunctionId>) continue;
    const auto namesakes = leftOver.find(readableName(new_.functions[now].symbol));
    if (namesakes == leftOver.end()) continue;
    unknownNew_[indexOf(now)] = true;
    for (const FunctionId old : namesakes->second) unknownOld_[indexOf(old)] = true;
  }
  markCodeWithoutLines(old_, oldFiles_, unknownOld_, new_, newFiles_, unknownNew_);
  markCodeWithoutLines(new_, newFiles_, unknownNew_, old_, oldFiles_, unknownOld_);
}

/// A line without a counterpart has a cost of zero on the other side only if all lines of its function there
/// are accounted for.
void Correspondence::findUnknownLines() {
  using enum Counterpart::Kind;
  std::vector<bool> isPaired(new_.lines.size());
  for (const Counterpart& counterpart : lines_)
    if (counterpart.id != noId<LineId>) isPaired[indexOf(counterpart.id)] = true;

  isWhole_.resize(new_.functions.size());
  for (const auto& [function, line] : old_.all)
    if (const FunctionId now = newFunctions_[function]; now != noId<FunctionId>) {
      const bool isInOtherFile = oldFiles_[function] == noId<FileId> || newFiles_[now] == noId<FileId> ||
                                 files_.partners[oldFiles_[function]] != newFiles_[now];
      if (isInOtherFile || (line != noId<LineId> && lines_[line].kind == Unknown))
        isWhole_[indexOf(now)] = true;
    }
  for (const auto& [function, line] : new_.all) {
    const FunctionId old = oldFunctions_[function];
    if (line == noId<LineId> || old == noId<FunctionId> || new_.lines[line].placed != 0 ||
        isPaired[indexOf(line)])
      continue;
    if (oldFiles_[old] == noId<FileId> || !matches_[oldFiles_[old]].isOneBuild)
      isWhole_[indexOf(function)] = true;
  }

  for (const auto& [function, line] : new_.all)
    if (line != noId<LineId> && !isPaired[indexOf(line)] &&
        (isWhole_[indexOf(function)] || !knowsNew(function)))
      unknownNewLines_[indexOf(line)] = true;
  for (const auto& [function, line] : old_.all) {
    const FunctionId now = newFunctions_[function];
    if (line == noId<LineId> || lines_[line].id != noId<LineId>) continue;
    if (!knowsOld(function) || (now != noId<FunctionId> && isWhole_[indexOf(now)])) lines_[line] = {Unknown};
  }
}

bool Correspondence::findsEditIn(FileId old) const {
  const FileMatch& match = matches_[old];
  if (match.isOneBuild) return false;
  if (const auto& compiled = old_.files[old].compiled; match.now == nullptr && compiled)
    return compiled->text->bytes() != compiled->onDisk.text->bytes() || !compiled->staleReason.empty();
  if (match.oldText == nullptr) return files_.own[indexOf(old)];
  return match.oldText->bytes() != match.newText->bytes() || !old_.files[old].compiled->staleReason.empty() ||
         !match.now->compiled->staleReason.empty();
}

bool Correspondence::isEdited(FunctionId old) const {
  const LineId definition = old_.functions[old].definition;
  if (definition == noId<LineId> || !editedFiles_[indexOf(old_.lines[definition].file)]) return false;
  const uint32_t start = old_.lines[definition].placed;
  const FileMatch& match = matches_[old_.lines[definition].file];
  if (match.oldText == nullptr || start == 0 || lines_[definition].kind != Counterpart::Kind::Paired)
    return true;
  const uint32_t moved = match.lines.after(start).value_or(0);
  for (uint32_t line = start, end = match.oldText->outline().endOfBlock(start); line <= end; ++line)
    if (match.lines.after(line) != moved + line - start) return true;
  return false;
}

}  // namespace heatline
