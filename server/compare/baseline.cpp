#include "server/compare/baseline.h"

#include <algorithm>
#include <array>
#include <set>

#include "resolver/core/error.h"
#include "resolver/heat/problems.h"
#include "server/compare/drift.h"
#include "server/compare/line_matcher.h"

namespace heatline {
namespace {

Heat sumUpAlike(const Snapshot& snapshot, const Recording& baseline) {
  const Profile& profile = baseline.profile;
  const std::string name = baseline.paths.front().filename();
  const Event& event = snapshot.event();
  const auto same = std::ranges::max_element(profile.events, {}, [&](const Event& other) {
    return std::pair(other.countsTheSameAs(event), other.name == event.name);
  });
  if (!same->countsTheSameAs(event))
    throw Error("{} counts {} and cannot be compared with a profile of {}; record both with the same -e",
                name, profile.events[chooseEvent(profile, "")].name, event.name);

  const SampleFilter& filter = snapshot.filter;
  if (filter.time) requireTimes(profile);
  Heat heat = sumUp(baseline, EventId{static_cast<uint32_t>(same - profile.events.begin())}, filter);
  if (!heat.all && (filter.pid || filter.tid))
    throw Error(
        "{} has no such process or thread, since each run has other ids; filter by command name instead",
        name);
  return heat;
}

/// Puts a baseline beside the rows of a snapshot.
class Comparison {
public:
  Comparison(Snapshot& snapshot, const Recording& old, const Heat& heat, Resolver& resolver,
             SourceHistory& history)
      : snapshot_(snapshot),
        old_(old),
        heat_(heat),
        matcher_(snapshot, old, resolver, history),
        reach_(reachOfEdits(snapshot, old, heat, matcher_)),
        matched_(old.frames.lines.size()) {
    fillRows();
    markRowsOfUnreadBinaries();
  }

  /// Each sample goes to the frame that the list of changes ranks it by.
  std::vector<std::pair<FunctionId, Count>> unmatched() const {
    std::map<FunctionId, Count> lost;
    const LargeVector<StackTree::Node>& nodes = old_.tree.nodes;
    const LargeVector<const Frame*> ownFrames = innermostOwnFrames(old_);
    for (size_t node = 0; node < nodes.size(); ++node) {
      const Frame& frame = snapshot_.heat.own && ownFrames[node] != nullptr
                               ? *ownFrames[node]
                               : old_.frames.at(nodes[node].location).front();
      if (heat_.ending[node] && (frame.line == noId<LineId> || !matched_[indexOf(frame.line)]))
        lost[frame.function] += heat_.ending[node];
    }
    std::vector<std::pair<FunctionId, Count>> ranked(lost.begin(), lost.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.weight; });
    return ranked;
  }

  std::set<std::string_view> untouchedFunctions() const {
    std::set<std::string_view> symbols;
    for (const FunctionId id : old_.frames.functions.ids())
      if (!reach_.functions[indexOf(id)]) symbols.insert(old_.frames.functions[id].symbol);
    return symbols;
  }

  std::vector<Problem> problems() const {
    std::vector<Problem> problems;
    const std::string_view stacks = snapshot_.event().stacks,
                           oldStacks = old_.profile.events[heat_.event].stacks;
    if (!stacks.empty() && !oldStacks.empty() && stacks != oldStacks)
      problems.push_back(
          {Reason::UnlikeBaseline,
           fmt::format(
               "The profile has {} and the baseline has {}, so a line that calls may seem to have changed.",
               stacks, oldStacks),
           "Record both with the same flags."});
    if (!byDistance_.empty())
      problems.push_back(
          {Reason::MatchedByDistance,
           fmt::format(
               "The baseline's text of {}{} is not known, so lines are matched by their place in their "
               "function and the columns of their code. That can go wrong among lines that look alike.",
               baseNameOf(*byDistance_.begin()),
               byDistance_.size() > 1 ? fmt::format(" and {} more", byDistance_.size() - 1) : ""),
           "An editor that was open during the edit matches them by text."});
    for (Problem problem : problemsOf(old_, heat_))
      if (skewsComparison(problem)) {
        problem.cause = "In the baseline: " + problem.cause;
        problems.push_back(std::move(problem));
      }
    return problems;
  }

private:
  void fillRows() {
    const Frames& frames = old_.frames;
    std::map<std::pair<const SourceFile*, uint32_t>, LineId> matches;
    std::vector<bool> tried(frames.lines.size());
    std::set<std::string> unplaceable;
    for (const Frame& frame : frames.all) {
      if (frame.line == noId<LineId> || tried[indexOf(frame.line)] || !heat_.lines[frame.line].total)
        continue;
      tried[indexOf(frame.line)] = true;
      const auto match = matcher_.match(frame);
      if (match)
        matched_[indexOf(frame.line)] = matches.try_emplace({match->file, match->number}, frame.line).second;
      const FileId file = frames.lines[frame.line].file;
      if (matcher_.knowsTexts(file)) continue;
      if (match && frames.files[file].own) byDistance_.insert(match->file->path);
      if (frames.functions[frame.function].definition == noId<LineId>)
        unplaceable.insert(frames.files[file].path);
    }
    // Such a row that finds no partner below may still be an old line.
    const auto isDoubtful = [&](FunctionId id) {
      return id != noId<FunctionId> &&
             matcher_.doubtfulFunctions().contains(snapshot_.frames().functions[id].symbol);
    };
    for (auto& [path, file] : snapshot_.files)
      for (LineRow& row : file.lines)
        if (unplaceable.contains(path) || isDoubtful(row.function)) row.standing = Standing::Unknown;
    for (const auto& [place, line] : matches) {
      FileRows& file = snapshot_.files.try_emplace(place.first->path, FileRows{place.first}).first->second;
      auto row = std::ranges::lower_bound(file.lines, place.second, {}, &LineRow::number);
      if (row == file.lines.end() || row->number != place.second)
        row = file.lines.insert(row, {place.second});
      row->baseline = heat_.lines[line];
      row->standing = reach_.lines[indexOf(line)] ? Standing::Reached : Standing::Untouched;
    }
  }

  /// Where the old binary is gone, its lines have no baseline, and its stacks may not have been unwound. All
  /// on a stack with it would seem to have become slower.
  void markRowsOfUnreadBinaries() {
    std::vector<bool> hasLines(old_.objects.size());
    for (const LocationId id : old_.frames.chains.ids())
      if (!old_.frames.chains[id].reason) hasLines[indexOf(old_.profile.locations[id].object)] = true;
    std::set<std::string> unread;
    for (const ObjectId id : old_.objects.ids())
      if (!hasLines[indexOf(id)] && !old_.objects[id].problems.empty() && heat_.objects[id].onStack)
        unread.insert(baseNameOf(old_.profile.objects[id].path));

    const Recording& now = snapshot_.recording();
    std::vector<bool> isUnread, functions;
    for (const Object& object : now.profile.objects)
      isUnread.push_back(unread.contains(baseNameOf(object.path)));
    for (const Function& function : now.frames.functions)
      functions.push_back(function.definition != noId<LineId> && isUnread[indexOf(function.object)]);
    const std::vector<bool> isUnknown = reachOf(now, snapshot_.heat, functions).lines;
    for (auto& [path, file] : snapshot_.files)
      for (LineRow& row : file.lines)
        if (row.id != noId<LineId> && isUnknown[indexOf(row.id)]) row.standing = Standing::Unknown;
  }

  /// Whether the baseline lacks samples or lines for a reason that the profile does not share.
  bool skewsComparison(const Problem& problem) const {
    using enum Reason;
    constexpr std::array skewing{BinaryMissing, BuildIdMismatch, BinaryChanged, BadBinary,
                                 NoDebugInfo,   NamesOnly,       Truncated,     Unfinished,
                                 Damaged,       LostSamples,     Throttled};
    const auto isShared = [&](const Problem& other) {
      return other.reason == problem.reason && other.share.value_or(1) > problem.share.value_or(1) / 2;
    };
    return std::ranges::count(skewing, problem.reason) > 0 && problem.share.value_or(1) >= 0.01 &&
           std::ranges::none_of(snapshot_.problems, isShared);
  }

  Snapshot& snapshot_;
  const Recording& old_;
  const Heat& heat_;
  LineMatcher matcher_;
  EditReach reach_;
  /// By the baseline's lines.
  std::vector<bool> matched_;
  std::set<std::string> byDistance_;
};

}  // namespace

void compareWith(Snapshot& snapshot, std::shared_ptr<const Run> baseline, std::optional<double> drift,
                 Resolver& resolver, SourceHistory& history) {
  const Recording& old = *baseline->recording;
  Heat heat = sumUpAlike(snapshot, old);
  const Comparison comparison(snapshot, old, heat, resolver, history);
  std::vector<Problem> problems = comparison.problems();
  Baseline compared{std::move(baseline), {}, comparison.unmatched(), comparison.untouchedFunctions()};
  compared.heat = std::move(heat);
  snapshot.baseline = std::move(compared);
  if (const auto problem = settleDrift(snapshot, drift)) problems.push_back(*problem);
  snapshot.problems.insert(snapshot.problems.begin(), problems.begin(), problems.end());
}

}  // namespace heatline
