#include "resolver/profile/perf/records/health.h"

#include <fmt/core.h>

#include <algorithm>

namespace heatline::perf {
namespace {

/// Smaller shares are not reported: a few bad stacks are normal in ld.so, prologues, start-up and exit.
constexpr double notableCutShare = 0.01;
constexpr double notableBrokenShare = 0.1;
constexpr uint64_t samplesOfStartUp = 10;
constexpr uint32_t largestStackCopy = 65528;

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

double shareOfSamples(const Health& health, uint64_t samples) {
  return static_cast<double>(samples) / static_cast<double>(std::max<uint64_t>(health.samples, 1));
}

void addFileProblems(const Health& health, std::vector<Problem>& problems) {
  const char* const copyAgain = "Copy the file again, or check that the disk had room and record again.";
  if (health.unfinished) {
    problems.push_back({Reason::Unfinished,
                        "perf has not finished this recording: it is still running, or was killed. Its whole "
                        "samples were read, but the build ids that perf writes last are missing.",
                        "Wait for perf to end, or stop it with Ctrl-C rather than SIGKILL."});
  } else if (health.recordsCut) {
    problems.push_back({Reason::Truncated,
                        "The recording is cut short. The whole samples before the cut were read.",
                        copyAgain});
  } else if (health.featuresCut) {
    problems.push_back({Reason::Truncated,
                        "The recording is cut short after its samples, so build ids and event names may be "
                        "missing.",
                        copyAgain});
  }
  if (health.reachedSizeLimit)
    problems.push_back({Reason::Truncated,
                        "The recording reached its size limit, so perf ended the run early.",
                        "Record a shorter run, or raise --max-size."});
  if (health.framingLost) {
    problems.push_back({Reason::Damaged,
                        "The recording is damaged, and nothing after the damage could be read.", copyAgain});
  } else if (health.damagedRecords > 0) {
    problems.push_back({Reason::Damaged,
                        fmt::format("The recording has {}, left out here.",
                                    counted(health.damagedRecords, "damaged record")),
                        copyAgain});
  }
}

void addSamplingProblems(const Health& health, std::vector<Problem>& problems) {
  if (const uint64_t lost = std::max(health.lostRecords, health.lostSamples); lost > 0) {
    const double share =
        static_cast<double>(lost) / (static_cast<double>(lost) + static_cast<double>(health.samples));
    problems.push_back({Reason::LostSamples,
                        fmt::format("The kernel dropped {} while recording.", counted(lost, "sample")),
                        "Record with a larger buffer (perf record -m 16M) or at a lower rate (-F).", share,
                        share < notableCutShare ? Severity::Note : Severity::Warning});
  }
  if (health.brokenWaits > 0)
    problems.push_back(
        {Reason::UnpairedSwitches,
         fmt::format("{} of {} may have lost a start or an end, and {} left out. Waiting times are too low.",
                     health.brokenWaits, counted(health.waits + health.brokenWaits, "wait"),
                     health.brokenWaits == 1 ? "is" : "are"),
         "Record with --switch-events, on all CPUs and without pauses. Use a larger buffer (-m 16M), or "
         "smaller stack copies."});
  if (health.throttles > 0) {
    problems.push_back({Reason::Throttled,
                        fmt::format("The kernel paused sampling {} because the rate was too high, so busy "
                                    "stretches count for too little.",
                                    counted(health.throttles, "time")),
                        "Record at a lower rate (perf record -F), or raise "
                        "kernel.perf_event_max_sample_rate."});
  }
}

/// Reports all truncated stacks as one problem that names the most common cause.
void addUnwindingProblem(const Health& health, std::vector<Problem>& problems) {
  const uint64_t commonest =
      std::max({health.stacksBeyondCopy, health.stacksWithoutRule, health.stacksOfOtherArchitecture});
  const uint64_t cut = health.stacksBeyondCopy + health.stacksWithoutRule + health.stacksOfOtherArchitecture;
  const double share = shareOfSamples(health, cut);
  if (share < notableCutShare) return;

  Problem problem{.reason = Reason::StacksCutShort, .share = share};
  if (cut < samplesOfStartUp && share < notableBrokenShare) problem.severity = Severity::Note;
  const char* const framePointers = "Build with -fno-omit-frame-pointer and record with perf record -g.";
  if (commonest == health.stacksBeyondCopy) {
    problem.cause = fmt::format(
        "Some stacks are deeper than the {} bytes that perf copied, so outer callers' totals are too low.",
        health.stackCopySize);
    problem.remedy = health.stackCopySize >= largestStackCopy
                         ? framePointers
                         : fmt::format("Record with --call-graph dwarf,{}.",
                                       std::clamp(health.stackCopySize * 4, 8192U, largestStackCopy));
  } else if (commonest == health.stacksWithoutRule) {
    problem.cause =
        "Some stacks end in code with neither unwind information nor a frame pointer, so outer callers' "
        "totals are too low.";
    problem.remedy = "Supply any missing binaries, and build with -fasynchronous-unwind-tables.";
  } else {
    problem.cause = "Stack copies are unwound for x86-64 and AArch64 code only, so callers are missing.";
    problem.remedy = framePointers;
  }
  problems.push_back(std::move(problem));
}

void addChainProblem(const Health& health, const Profile& profile, std::vector<Problem>& problems) {
  uint64_t broken = 0;
  for (const auto& [object, samples] : health.brokenChains) broken += samples;
  if (shareOfSamples(health, broken) < notableBrokenShare) return;
  const auto worst = std::ranges::max_element(health.brokenChains, {}, [](auto& row) { return row.second; });
  problems.push_back({Reason::BrokenStacks,
                      fmt::format("Call stacks break off at once, most often in {}, which seems to have no "
                                  "frame pointers. Self counts are right, but callers' totals are too low.",
                                  profile.objects[worst->first].path),
                      "Record with --call-graph dwarf, or build with -fno-omit-frame-pointer.",
                      shareOfSamples(health, broken)});
}

}  // namespace

std::vector<Problem> problemsOf(const Health& health, const Profile& profile) {
  std::vector<Problem> problems;
  addFileProblems(health, problems);
  addSamplingProblems(health, problems);
  addUnwindingProblem(health, problems);
  addChainProblem(health, profile, problems);
  return problems;
}

}  // namespace heatline::perf
