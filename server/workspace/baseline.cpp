#include <algorithm>
#include <unordered_map>

#include "resolver/core/error.h"
#include "server/workspace/line_map.h"
#include "server/workspace/snapshot.h"

namespace heatline {
namespace {

Heat sumUpAlike(const Snapshot& snapshot, const Recording& baseline) {
  const Profile& profile = baseline.profile;
  const std::string name = baseline.paths.front().filename();
  const Event& event = snapshot.event();
  const auto same = std::ranges::find_if(profile.events, [&](const Event& other) {
    return other.name == event.name && other.unit == event.unit;
  });
  if (same == profile.events.end())
    throw Error("{} counts {} and cannot be compared with a profile of {}; record both with the same -e",
                name, profile.events[chooseEvent(profile, "")].name, event.name);
  const SampleFilter& filter = snapshot.filter.samples;
  Heat heat = sumUp(baseline, EventId{static_cast<uint32_t>(same - profile.events.begin())}, filter);
  if (!heat.all && (filter.pid || filter.tid))
    throw Error(
        "{} has no such process or thread, since each run has other ids; filter by command name instead",
        name);
  return heat;
}

/// Finds the line of today's build that answers to a line of the baseline's.
class LineMatcher {
public:
  LineMatcher(const Snapshot& now, const Frames& old, SourceHistory& history)
      : now_(now), old_(old), history_(history) {
    const Frames& frames = now.frames();
    for (const Function& function : frames.functions)
      if (function.definition != noId<LineId>)
        definitions_.emplace(function.symbol, frames.lines[function.definition]);
  }

  struct Match {
    const SourceFile* file;
    uint32_t number;
  };

  std::optional<Match> match(const Frame& frame) {
    const Line& line = old_.lines[frame.line];
    const FileMatch& file = fileMatch(line.file);
    if (file.isSameBuild) return Match{file.source, line.number};
    if (!file.byText) return byDistance(line, old_.functions[frame.function]);
    const auto number = file.byText->successor(line.number);
    return number ? std::optional(Match{file.source, *number}) : std::nullopt;
  }

private:
  struct FileMatch {
    const SourceFile* source;
    bool isSameBuild = false;
    std::optional<LineMap> byText;
  };

  const FileMatch& fileMatch(FileId id) {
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
    if (!match.isSameBuild && rows != nullptr)
      if (const TextPointer before = textOf(old), after = textOf(*rows->source); before && after)
        match.byText.emplace(*before, *after);
    return files_.emplace(id, std::move(match)).first->second;
  }

  std::optional<Match> byDistance(const Line& line, const Function& function) const {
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
  bool runsOver(const Match& match, const Line& line, const Line& start) const {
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

  const Snapshot& now_;
  const Frames& old_;
  SourceHistory& history_;
  std::unordered_multimap<std::string_view, Line> definitions_;
  std::map<FileId, FileMatch> files_;
};

/// Gives each matched line its baseline, and returns which those are.
std::vector<bool> fillBaselineRows(Snapshot& snapshot, const Frames& old, const Heat& heat,
                                   SourceHistory& history) {
  std::map<std::pair<const SourceFile*, uint32_t>, LineId> matches;
  std::vector<bool> tried(old.lines.size()), matched(old.lines.size());
  LineMatcher matcher(snapshot, old, history);
  for (const Frame& frame : old.all) {
    if (frame.line == noId<LineId> || tried[indexOf(frame.line)] || !heat.lines[frame.line].total) continue;
    tried[indexOf(frame.line)] = true;
    if (const auto match = matcher.match(frame))
      matched[indexOf(frame.line)] = matches.try_emplace({match->file, match->number}, frame.line).second;
  }
  for (const auto& [place, line] : matches) {
    FileRows& file = snapshot.files.try_emplace(place.first->path, FileRows{place.first}).first->second;
    auto row = std::ranges::lower_bound(file.lines, place.second, {}, &LineRow::number);
    if (row == file.lines.end() || row->number != place.second) row = file.lines.insert(row, {place.second});
    row->baseline = heat.lines[line];
  }
  return matched;
}

}  // namespace

void compareWith(Snapshot& snapshot, std::shared_ptr<const Run> baseline, SourceHistory& history) {
  const Recording& recording = *baseline->recording;
  const Frames& old = recording.frames;
  Heat heat = sumUpAlike(snapshot, recording);
  const std::vector<bool> matched = fillBaselineRows(snapshot, old, heat, history);

  // Each sample goes to the frame that the list of changes ranks it by.
  std::map<FunctionId, Count> lost;
  const std::vector<StackTree::Node>& nodes = recording.tree.nodes;
  const std::vector<const Frame*> ownFrames = innermostOwnFrames(recording);
  for (size_t node = 0; node < nodes.size(); ++node) {
    const Frame& frame = snapshot.heat.own && ownFrames[node] != nullptr
                             ? *ownFrames[node]
                             : old.at(nodes[node].location).front();
    if (heat.ending[node] && (frame.line == noId<LineId> || !matched[indexOf(frame.line)]))
      lost[frame.function] += heat.ending[node];
  }
  const std::string_view stacks = snapshot.event().stacks,
                         oldStacks = recording.profile.events[heat.event].stacks;
  if (!stacks.empty() && !oldStacks.empty() && stacks != oldStacks)
    snapshot.problems.insert(
        snapshot.problems.begin(),
        {Reason::UnlikeBaseline,
         fmt::format(
             "The profile has {} and the baseline has {}, so a line that calls may seem to have changed.",
             stacks, oldStacks),
         "Record both with the same flags."});
  snapshot.baseline = {std::move(baseline), std::move(heat), {lost.begin(), lost.end()}};
  std::ranges::stable_sort(snapshot.baseline->unmatched, std::greater(),
                           [](const auto& entry) { return entry.second.weight; });
}

}  // namespace heatline
