#include "resolver/profile/perf/replay/idle_time.h"

#include <fmt/core.h>

namespace heatline::perf {
namespace {

/// The seconds on a CPU that an event's samples stand for, if it measures that.
std::optional<double> busySecondsOf(const Attr& attr, const Count& count) {
  if (attr.excludeUser || attr.samples(PERF_SAMPLE_READ)) return std::nullopt;
  if (isClock(attr)) return static_cast<double>(count.weight) / 1e9;
  const bool isCycles =
      attr.type == PERF_TYPE_HARDWARE && static_cast<uint32_t>(attr.config) == PERF_COUNT_HW_CPU_CYCLES;
  if (!isCycles || attr.frequency == 0) return std::nullopt;
  return static_cast<double>(count.samples) / static_cast<double>(attr.frequency);
}

}  // namespace

std::optional<Problem> mostlyWaitingProblem(const Profile& profile, const Metadata& metadata,
                                            const Health& health) {
  const Table<EventId, Attr>& attrs = metadata.events.attrs();
  Table<EventId, Count> counts(attrs.size());
  for (const Tally& tally : profile.tallies)
    if (indexOf(tally.event) < attrs.size()) counts[tally.event] += tally.count;
  std::optional<double> busy;
  bool seesKernel = true;
  uint64_t longestPeriod = 0;
  for (const EventId event : attrs.ids()) {
    const Attr& attr = attrs[event];
    const auto seconds = busySecondsOf(attr, counts[event]);
    if (!seconds) continue;
    // A hybrid processor has an event for each kind of core.
    busy = corePmuOf(attr) != 0 ? busy.value_or(0) + *seconds : std::max(busy.value_or(0), *seconds);
    seesKernel &= !attr.excludeKernel;
    longestPeriod =
        std::max(longestPeriod, attr.frequency != 0 ? 1'000'000'000 / attr.frequency : attr.period);
  }
  // Only a recording of whole CPUs has the idle task, or no task that it started or attached to.
  const bool isOfMachine =
      std::ranges::any_of(profile.threads, [](const Thread& thread) { return thread.tid == 0; }) ||
      std::ranges::all_of(attrs, [](const Attr& attr) { return attr.samples(PERF_SAMPLE_CPU); });
  const bool missesSamples = health.lostRecords + health.lostSamples + health.throttles > 0 ||
                             metadata.hasPauses || metadata.events.overwrite();
  constexpr uint64_t shortestRun = 100'000'000, fewestPeriods = 20;
  const double elapsed = static_cast<double>(profile.elapsed) / 1e9;
  if (!busy || isOfMachine || missesSamples || profile.elapsed < shortestRun ||
      profile.elapsed / fewestPeriods < longestPeriod || *busy >= elapsed / 2)
    return std::nullopt;
  return Problem{Reason::MostlyWaiting,
                 fmt::format("The program ran{} for only {:.2f} s of {:.2f} s. It spent the rest {}, which "
                             "these samples do not show.",
                             seesKernel ? "" : " in user space", *busy, elapsed,
                             seesKernel ? "waiting" : "waiting or in the kernel"),
                 health.waits > 0 ? "To see where, choose the event `waiting` (--event waiting)."
                                  : "To see where, record with `heatline record --waits`."};
}

}  // namespace heatline::perf
