#include "server/record/perf_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

/// It is not a round number, so that sampling does not keep step with a program's own timers.
constexpr uint64_t usualRate = 999;
constexpr uint64_t kibibyte = 1024, mebibyte = 1024 * kibibyte;

/// The ways to get one thing from perf, the best first.
using Alternatives = std::vector<Words>;

/// The size of each processor's buffer. The kernel wants a power of two, and adds a page of its own.
uint64_t bufferBytes(const Host& host) {
  constexpr uint64_t page = 4 * kibibyte, allBuffers = 256 * mebibyte;
  const uint64_t wanted = std::clamp(allBuffers / host.cpus, 2 * mebibyte, 8 * mebibyte);
  return std::bit_floor(std::min(wanted, std::max(host.lockableBytes, 2 * page) - page));
}

/// Deep stacks need a large copy, but samples are lost if the buffer fills while perf waits for a processor.
/// So the buffer must hold an eighth of a second.
uint64_t stackBytes(uint64_t buffer, uint64_t rate) {
  return std::clamp(std::bit_floor(buffer * 8 / std::max<uint64_t>(rate, 1)), 8 * kibibyte, 32 * kibibyte);
}

Alternatives stackFlags(const Host& host, const Words& perfOptions, bool withWaits) {
  constexpr uint64_t manySwitches = 8000;
  const auto rate = findOption(perfOptions, {"-F", "--freq"});
  const uint64_t bytes = stackBytes(
      bufferBytes(host), rate        ? text::number<uint64_t>(rate->value.value_or("")).value_or(UINT64_MAX)
                         : withWaits ? manySwitches
                                     : usualRate);
  // Stack copies work whatever the program was compiled with, but only these architectures are unwound.
  if (!text::isOneOf(host.architecture, {"x86_64", "aarch64"})) return {{"-g"}};
  return {{"--call-graph", fmt::format("dwarf,{}", bytes)}, {"-g"}};
}

Alternatives bufferFlags(const Host& host) {
  // perf's own default is 512 KiB.
  Alternatives sizes;
  for (uint64_t bytes = bufferBytes(host); bytes >= mebibyte; bytes /= 2)
    sizes.push_back({"-m", fmt::format("{}M", bytes / mebibyte)});
  return sizes;
}

/// The events that give waits their stacks and their wakers. A rate would apply to tracepoints too.
std::vector<Alternatives> waitFlags(const Host& host, const Words& perfOptions) {
  const Words switches{"-e", "context-switches/period=1/"};
  if (!host.maySampleKernel) return {};
  if (findOption(perfOptions, {"-F", "--freq", "-c", "--count"})) return {{switches}};
  return {{{"-e", "sched:sched_switch,sched:sched_waking"}, switches}};
}

/// What perf can do without. Each may depend on those before it.
std::vector<Alternatives> optionalFlags(const Host& host, const Words& perfOptions, bool withWaits) {
  const auto isGiven = [&](std::initializer_list<std::string_view> names) {
    return findOption(perfOptions, names).has_value();
  };
  std::vector<Alternatives> wishes = withWaits ? waitFlags(host, perfOptions) : std::vector<Alternatives>();
  // Watching for BPF programs makes perf wait up to a second at the end.
  if (!isSystemWide(perfOptions)) wishes.push_back({{"--no-bpf-event"}});
  // Newer kernels refuse all stacks to a user who may not see the kernel's, unless perf leaves those out.
  if (!host.maySampleKernel) wishes.push_back({{"--user-callchains"}});
  const Alternatives stacks =
      isGiven({"-g", "--call-graph"}) ? Alternatives() : stackFlags(host, perfOptions, withWaits);
  wishes.push_back(stacks);
  if (!isGiven({"-m", "--mmap-pages"})) wishes.push_back(bufferFlags(host));
  // perf may lose the last 128 KiB of a compressed recording. That is few samples only if they copy the
  // stack.
  const auto callGraph = findOption(stacks.empty() ? perfOptions : stacks.front(), {"--call-graph"});
  const bool compresses = callGraph && callGraph->value.value_or("").starts_with("dwarf") &&
                          !isGiven({"-z", "--compression-level", "--no-compression-level", "--aio"});
  // A compressed recording has build ids only if the kernel puts them into the mappings.
  if (!isGiven({"--no-buildid-mmap"}))
    wishes.push_back(compresses ? Alternatives{{"--buildid-mmap", "-z"}, {"--buildid-mmap"}}
                                : Alternatives{{"--buildid-mmap"}});
  std::erase(wishes, Alternatives());
  return wishes;
}

/// Branch records need a hardware event, which perf then chooses itself.
bool choosesEvent(const Words& perfOptions) {
  const auto stacks = findOption(perfOptions, {"--call-graph"});
  return (stacks && stacks->value == "lbr") ||
         findOption(perfOptions,
                    {"-e", "--event", "--pfm-events", "-b", "--branch-any", "-j", "--branch-filter"});
}

/// A tracepoint is named as "sched:sched_switch". After other events' names, a colon starts their modifiers.
bool namesTracepoint(std::string_view events) {
  while (!events.empty()) {
    std::string_view event = text::takeUntil(events, ',');
    text::takeUntil(event, ':');
    if (event.find_first_not_of("ukhIGHpPSDWeb:}") != event.npos) return true;
  }
  return false;
}

/// perf takes every hit of a tracepoint, unless it is given a rate.
bool choosesRate(const Words& perfOptions) {
  return findOption(perfOptions, {"-F", "--freq", "-c", "--count"}) ||
         std::ranges::any_of(findOptions(perfOptions, {"-e", "--event"}), [](const PerfOption& events) {
           return namesTracepoint(events.value.value_or(""));
         });
}

Words followedBy(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

std::optional<Words> choosePerfFlags(const Host& host, const Words& perfOptions, bool withWaits,
                                     const std::function<bool(const Words&)>& works) {
  // The clock is the one event that every machine has. Some virtual machines offer cycles that never fire.
  const bool needsRate = !choosesRate(perfOptions);
  const Words clock{"-e",
                    withWaits && needsRate ? fmt::format("cpu-clock/freq={}/", usualRate) : "cpu-clock"};
  const auto isAccepted = [&](const Words& tried) { return works(followedBy(clock, tried)); };
  const auto completed = [&](const Words& flags) {
    return choosesEvent(perfOptions) ? flags : followedBy(clock, flags);
  };
  Words flags;
  if (withWaits)
    flags = {"--switch-events"};
  else if (needsRate)
    flags = {"-F", std::to_string(usualRate)};

  const std::vector<Alternatives> wishes = optionalFlags(host, perfOptions, withWaits);
  Words best = flags;
  for (const Alternatives& wish : wishes) best = followedBy(best, wish.front());
  if (isAccepted(best)) return completed(best);
  if (!isAccepted(flags)) return std::nullopt;

  for (const Alternatives& wish : wishes) {
    const auto granted =
        std::ranges::find_if(wish, [&](const Words& more) { return isAccepted(followedBy(flags, more)); });
    if (granted != wish.end()) flags = followedBy(flags, *granted);
  }
  return completed(flags);
}

}  // namespace heatline::recording
