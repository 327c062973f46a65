#include "server/compare/verdict.h"

#include "resolver/heat/events.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Missing lines do not matter here, but missing samples do.
void requireWhole(const Snapshot& snapshot, const char* side) {
  using enum Reason;
  constexpr double negligibleShare = 0.01;
  for (const Problem& problem : snapshot.problems)
    if (std::ranges::count(
            std::array{Truncated, Unfinished, Damaged, LostSamples, Throttled, UnpairedSwitches},
            problem.reason) > 0 &&
        problem.share.value_or(1) >= negligibleShare)
      throw Error("there is no verdict, since {} is incomplete. {}", side, problem.message());
  // Counted events, such as allocations, are exact however few they are.
  const Event& event = snapshot.event();
  const Format format = snapshot.symbolized().profile.format;
  const int64_t samples = snapshot.heat.all.samples * snapshot.heat.runs;
  if (event.hasSampleCounts && !event.isWait && format != Format::Heaptrack && samples < enoughSamples)
    throw Error("there is no verdict, since {} has only {} of the {} samples that one needs", side, samples,
                enoughSamples)
        .withRemedy("record for longer");
}

}  // namespace

bool hasRegressed(const Comparison& comparison, double percent) {
  requireWhole(comparison.before(), "the baseline");
  requireWhole(comparison.after(), "the profile");
  const Change change = comparison.overall();
  return change.isReal &&
         change.difference > percent / 100 * static_cast<double>(comparison.before().heat.all.weight);
}

}  // namespace heatline
