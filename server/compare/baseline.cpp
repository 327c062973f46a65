#include "server/compare/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "resolver/heat/events.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Whether a build that takes a part of this run's time is not in the other run.
bool hasBuildOfItsOwn(const Snapshot& snapshot, const Snapshot& other) {
  const Profile& profile = snapshot.symbolized().profile;
  for (const ObjectId id : profile.objects.ids()) {
    const BuildId& build = profile.objects[id].buildId;
    const auto isSame = [&](const Object& object) { return object.buildId.matches(build); };
    if (!build.empty() && shareOf(snapshot.heat.objects[id].self, snapshot.heat.all) >= 0.01 &&
        std::ranges::none_of(other.symbolized().profile.objects, isSame))
      return true;
  }
  return false;
}

}  // namespace

Snapshot snapshotAlike(std::shared_ptr<const Run> baseline, const Snapshot& after,
                       const Correspondence& correspondence) {
  const SymbolizedProfile& symbolized = *baseline->symbolized;
  const Profile& profile = symbolized.profile;
  const std::string name = symbolized.paths.front().filename();
  const Event& event = after.event();
  if (after.symbolized().profile.tallies.empty())
    throw Error("{} has no samples, so it cannot be compared",
                after.symbolized().paths.front().filename().string())
        .withRemedy("record it again, for longer");
  const std::optional<EventId> same = matchingEvent(after.symbolized().profile, after.heat.event, profile);
  if (!profile.tallies.empty() && !same) {
    const Event& other = profile.events[defaultEvent(profile)];
    const auto label = [&](const Event& one) {
      return other.name == event.name ? fmt::format("{} ({})", one.name, one.unit) : one.name;
    };
    throw Error("{} counts {} and cannot be compared with a profile of {}", name, label(other), label(event))
        .withRemedy("{}record both with the same -e", profile.isExport ? "export it with --event, or " : "");
  }
  if (const uint32_t now = after.symbolized().profile.summedRuns; now != profile.summedRuns)
    throw Error("an export that is the sum of {} runs cannot be compared with {}",
                std::max(now, profile.summedRuns),
                std::min(now, profile.summedRuns) == 1 ? "single runs" : "a sum of fewer")
        .withRemedy("export each run by itself");
  Summing summing{same.value_or(EventId{0}), after.filter, true, correspondence.files().own};

  std::vector<bool> hasSamples(symbolized.paths.size());
  for (const Tally& tally : profile.tallies)
    if (profile.includes(summing.event, tally.event)) hasSamples[profile.threads[tally.thread].run] = true;
  if (const auto empty = std::ranges::find(hasSamples, false); empty != hasSamples.end())
    throw Error("{} has no samples of {}, so it cannot be a baseline",
                symbolized.paths[empty - hasSamples.begin()].filename().string(), event.name)
        .withRemedy("record it again, for longer");
  if (summing.filter.time) requireTimes(profile, summing.event);

  // A function's key holds the path of its file, which is another in another checkout.
  if (std::string& through = summing.filter.function; through.starts_with('#'))
    for (const FunctionId now : functionsNamed(after.frames(), after.filter.function))
      if (const FunctionId old = correspondence.oldFunctions()[now]; old != noId<FunctionId>)
        through = symbolized.frames.keyOf(old) + (through.ends_with('*') ? "*" : "");

  if (!summing.filter.withoutThreads.empty())
    throw Error("{} has other thread ids, so a thread cannot be left out of both", name)
        .withRemedy("leave out its line or function instead");
  Snapshot snapshot = takeSnapshot(std::move(baseline), summing);
  if (!snapshot.heat.all && (summing.filter.pid || summing.filter.tid))
    throw Error("{} has no such process or thread, since each run has other ids", name)
        .withRemedy("filter by command name instead");
  return snapshot;
}

EditReach reachOfEdits(const Snapshot& before, const Snapshot& after, const Correspondence& correspondence) {
  std::vector<bool> edited;
  for (const FunctionId function : before.frames().functions.ids())
    edited.push_back(correspondence.isEdited(function));
  bool hasChanged = hasBuildOfItsOwn(before, after) || hasBuildOfItsOwn(after, before);
  for (const FileId file : before.frames().files.ids())
    hasChanged = hasChanged || correspondence.isEdited(file);
  if (hasChanged && std::ranges::count(edited, true) == 0) edited.flip();
  return reachOf(before.symbolized(), before.heat, edited);
}

EditReach reachOfUnreadBinaries(const Snapshot& before, const Snapshot& after) {
  const SymbolizedProfile &old = before.symbolized(), &now = after.symbolized();
  std::vector<bool> hasLines(old.objects.size());
  for (const LocationId id : old.frames.chains.ids())
    if (!old.frames.chains[id].reason) hasLines[indexOf(old.profile.locations[id].object)] = true;
  std::set<std::string_view> unread;
  for (const ObjectId id : old.objects.ids())
    if (!hasLines[indexOf(id)] && !old.objects[id].problems.empty() && before.heat.objects[id].onStack)
      unread.insert(baseNameOf(old.profile.objects[id].path));

  std::vector<bool> functions;
  for (const Function& function : now.frames.functions)
    functions.push_back(function.definition != noId<LineId> &&
                        unread.contains(baseNameOf(now.profile.objects[function.object].path)));
  return reachOf(now, after.heat, functions);
}

std::vector<Problem> skewingProblems(const Snapshot& before, const Snapshot& after) {
  using enum Reason;
  constexpr std::array skewing{BinaryMissing, BuildIdMismatch, BinaryChanged, BadBinary,
                               NoDebugInfo,   NamesOnly,       Truncated,     Unfinished,
                               Damaged,       LostSamples,     Throttled};
  std::vector<Problem> problems;
  for (const Problem& problem : before.problems) {
    const auto isShared = [&](const Problem& other) {
      return other.reason == problem.reason && other.share.value_or(1) > problem.share.value_or(1) / 2;
    };
    if (std::ranges::count(skewing, problem.reason) > 0 && problem.share.value_or(1) >= 0.01 &&
        std::ranges::none_of(after.problems, isShared))
      problems.push_back(
          {problem.reason, "In the baseline: " + problem.cause, problem.remedy, problem.share});
  }
  return problems;
}

}  // namespace heatline
