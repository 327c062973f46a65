#include "resolver/profile/perf/replay/waits.h"

#include <algorithm>

#include "resolver/profile/perf/records/limits.h"
#include "resolver/support/error.h"

namespace heatline::perf {
namespace {

constexpr std::string_view schedSwitch = "sched:sched_switch";

}  // namespace

bool Waits::areRecorded() {
  const Table<EventId, Attr>& attrs = metadata_.events.attrs();
  if (const size_t seen = attrs.size() + metadata_.tracepoints.size();
      std::exchange(attrsSeen_, seen) != seen)
    for (const Attr& attr : attrs) {
      const Tracepoint* format = metadata_.tracepointOf(attr);
      hasSwitchRecords_ |= attr.recordsSwitches;
      // With a rate or a longer period, most switches have no sample.
      hasSchedSwitch_ |=
          format != nullptr && format->name == schedSwitch && attr.frequency == 0 && attr.period == 1;
    }
  return hasSwitchRecords_ || hasSchedSwitch_;
}

void Waits::switchOut(int32_t tid, ThreadId thread, uint64_t time, bool isPreempted) {
  ThreadState& state = threads_[tid];
  if (state.wait) ++result_.broken;
  const auto [sampled, stack] = std::exchange(state.leaving, {}).value_or(std::pair(0, noId<StackId>));
  state.wait = Wait{.start = time, .thread = thread, .stack = stack, .isPreempted = isPreempted};
  state.sampleOfWait = sampled;
  state.isKnownToRun = false;
}

void Waits::switchIn(int32_t tid, uint64_t time) {
  ThreadState& state = threads_[tid];
  if (std::exchange(state.isKnownToRun, true)) ++result_.broken;
  state.leaving.reset();
  const std::optional<Wait> wait = std::exchange(state.wait, {});
  if (!wait || time < wait->start) return;
  if (result_.waits.size() == limits::perfWaits)
    throw Error("the recording has more than {} waits, which is the limit", limits::perfWaits);
  if (wait->stack == noId<StackId> && state.sampleOfWait != 0)
    state.awaitingStacks.emplace_back(state.sampleOfWait, result_.waits.size());
  result_.waits.emplace_back(*wait).end = time;
}

void Waits::noteSample(const Sample& sample, const Attr& attr, ThreadId thread, StackId stack) {
  const Tracepoint* format = metadata_.tracepointOf(attr);
  if (const auto outer = format != nullptr ? format->numberIn(sample.raw, "common_pid") : std::nullopt;
      outer && sample.tid >= 0) {
    tids_[*outer] = sample.tid;
    isInNamespace_ |= *outer != static_cast<uint64_t>(sample.tid);
  }
  const bool isSchedSwitch = format != nullptr && format->name == schedSwitch;
  if (isSchedSwitch || (attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES))
    threads_[sample.tid].leaving = {*sample.time, stack};
  if (isSchedSwitch && !hasSwitchRecords_) noteSchedSwitch(sample, *format, thread);
  if (format != nullptr && format->name == "sched:sched_waking") noteWaking(sample, *format, stack);
}

void Waits::noteSchedSwitch(const Sample& sample, const Tracepoint& format, ThreadId thread) {
  // The low bits of the state are the ways to sleep, and two of them say that the thread has ended.
  constexpr uint64_t sleeping = 0xff, ended = 0x30;
  const auto state = format.numberIn(sample.raw, "prev_state");
  if (state && (*state & ended) != 0)
    threads_.erase(sample.tid);
  else if (state && sample.tid > 0)
    switchOut(sample.tid, thread, *sample.time, (*state & sleeping) == 0);
  if (const auto next = tidOf(format.numberIn(sample.raw, "next_pid")); next && threads_[*next].wait)
    switchIn(*next, *sample.time);
}

void Waits::noteWaking(const Sample& sample, const Tracepoint& format, StackId stack) {
  // In an interrupt, the stack is that of whatever happened to run.
  constexpr uint64_t inInterrupt = 0x18;
  const auto woken = tidOf(format.numberIn(sample.raw, "pid"));
  if (!woken || (format.numberIn(sample.raw, "common_flags").value_or(inInterrupt) & inInterrupt) != 0)
    return;
  if (std::optional<Wait>& wait = threads_[*woken].wait;
      wait && !wait->isPreempted && wait->waker == noId<StackId>)
    wait->waker = stack;
}

std::optional<int32_t> Waits::tidOf(std::optional<uint64_t> outerId) const {
  if (!outerId) return std::nullopt;
  if (const auto known = tids_.find(*outerId); known != tids_.end()) return known->second;
  return isInNamespace_ ? std::nullopt : std::optional(static_cast<int32_t>(*outerId));
}

void Waits::completeStack(int32_t tid, uint64_t time, StackId stack) {
  std::vector<std::pair<uint64_t, size_t>>& awaiting = threads_[tid].awaitingStacks;
  const auto found = std::ranges::lower_bound(awaiting, std::pair(time, size_t{0}));
  if (found == awaiting.end() || found->first != time) return;
  result_.waits[found->second].stack = stack;
  if (found + 1 == awaiting.end()) awaiting.clear();
}

void Waits::noteLoss(uint64_t id, uint64_t time) {
  // Without ids, nothing tells which CPU's buffer was full, or since when.
  const auto last = lastRecords_.find(id);
  losses_.push_back({last != lastRecords_.end() ? last->second : 0, time != 0 ? time : UINT64_MAX});
}

Waits::Result Waits::finish() && {
  // A thread may have run and left again unseen while records were lost, so no wait may reach into that time.
  if (metadata_.hasGaps) losses_.emplace_back();
  std::ranges::sort(losses_, {}, &TimeRange::to);
  for (size_t index = losses_.size(); index-- > 1;)
    losses_[index - 1].from = std::min(losses_[index - 1].from, losses_[index].from);
  result_.broken += std::erase_if(result_.waits, [&](const Wait& wait) {
    const auto loss = std::ranges::upper_bound(losses_, wait.start, {}, &TimeRange::to);
    return loss != losses_.end() && loss->from < wait.end;
  });
  return std::move(result_);
}

}  // namespace heatline::perf
