#include "server/compare/verdict.h"

#include <map>

#include "resolver/heat/events.h"
#include "resolver/support/error.h"
#include "server/text/labels.h"

namespace heatline {
namespace {

void requireWhole(const Snapshot& snapshot, const char* side) {
  for (const Problem& problem : snapshot.problems)
    if (problem.leavesIncomplete())
      throw Error("there is no verdict, since {} is incomplete. {}", side, problem.message());
}

/// A run that ended early would pull the mean down.
void requireEnoughSamples(const Event& event, std::span<const Heat* const> runs, const char* side) {
  if (!event.hasSampleCounts || event.isWait || event.isExact) return;
  for (const Heat* run : runs)
    if (run->all.samples < enoughSamples)
      throw Error("there is no verdict, since {}{} has only {} of the {} samples that one needs",
                  runs.size() > 1 ? "a run of " : "", side, run->all.samples, enoughSamples)
          .withRemedy("record for longer");
}

/// `--baseline old?.data` puts all of those files but the first on the other side.
void requireOneBuild(const Snapshot& snapshot, const char* side) {
  const SymbolizedProfile& symbolized = snapshot.symbolized();
  std::map<std::string_view, const BuildId*> builds;
  for (const ObjectId id : symbolized.profile.objects.ids()) {
    const Object& object = symbolized.profile.objects[id];
    if (symbolized.paths.size() > 1 && !object.buildId.empty() &&
        shareOf(snapshot.heat.objects[id].self, snapshot.heat.all) >= 0.01 &&
        !builds.try_emplace(object.path, &object.buildId).first->second->matches(object.buildId))
      throw Error("there is no verdict, since the runs of {} are of different builds of {}", side,
                  object.path)
          .withRemedy("put --baseline before each run of the baseline");
  }
}

}  // namespace

bool hasRegressed(const Comparison& comparison, double percent) {
  const auto check = [](const Snapshot& snapshot, std::span<const Heat* const> runs, const char* side) {
    requireWhole(snapshot, side);
    requireEnoughSamples(snapshot.event(), runs, side);
    requireOneBuild(snapshot, side);
  };
  check(comparison.before(), comparison.runsBefore(), "the baseline");
  check(comparison.after(), comparison.runsAfter(), "the profile");

  const Change change = comparison.overallBeyondDrift();
  const auto before = static_cast<double>(comparison.before().heat.all.weight);
  // Noise that can hide a rise this far beyond the limit makes a pass worthless.
  constexpr double mostHidden = 0.15;
  if (!change.isReal && change.difference > (percent / 100 + mostHidden) * before)
    throw Error("there is no verdict: the cost rose by {}, but noise could explain that",
                percentLabel(change.difference / before))
        .withRemedy("give three or more runs for each side, record for longer, or use a quieter machine");
  return change.isReal && change.difference > percent / 100 * before;
}

}  // namespace heatline
