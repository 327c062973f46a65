#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <unordered_map>

#include "resolver/profile/perf/records/metadata.h"
#include "resolver/profile/perf/records/sample.h"

namespace heatline::perf {

/// A time that a thread spent off the CPU.
struct Wait {
  uint64_t start = 0, end = 0;
  ThreadId thread{};
  /// Each is none if no sample gave it.
  StackId stack = noId<StackId>, waker = noId<StackId>;
  /// Whether the thread could have gone on running.
  bool isPreempted = false;
};

/// Pairs the moments at which threads leave a CPU with those at which they get one again. They come from
/// switch records or, where there are none, from samples of sched:sched_switch.
class Waits {
public:
  explicit Waits(const Metadata& metadata) : metadata_(metadata) {}

  /// Whether the recording can have waits. A pipe tells this only after its first records.
  bool areRecorded();

  void switchOut(int32_t tid, ThreadId thread, uint64_t time, bool isPreempted);
  void switchIn(int32_t tid, uint64_t time);
  /// Takes any sample, with its thread and stack. The stack is none if it is not known yet.
  void noteSample(const Sample& sample, const Attr& attr, ThreadId thread, StackId stack);
  /// Gives the stack that a sample lacked, because the kernel deferred its call chain.
  void completeStack(int32_t tid, uint64_t time, StackId stack);
  /// Notes that the buffer of the event with this id took a record, or lost all since the last one.
  void noteRecord(uint64_t id, uint64_t time) { lastRecords_[id] = time; }
  void noteLoss(uint64_t id, uint64_t time);

  struct Result {
    /// In the order of their ends.
    std::deque<Wait> waits;
    /// The number that were left out, because a record of theirs is missing or may be.
    uint64_t broken = 0;
  };
  Result finish() &&;

private:
  struct ThreadState {
    /// The wait that has begun.
    std::optional<Wait> wait;
    bool isKnownToRun = false;
    /// The sample that announces the next wait.
    std::optional<std::pair<uint64_t, StackId>> leaving;
    /// The times of the samples whose stacks are still to come, with the indexes of their waits.
    std::vector<std::pair<uint64_t, size_t>> awaitingStacks;
    /// The time of the sample that announced `wait`, or 0.
    uint64_t sampleOfWait = 0;
  };

  void noteSchedSwitch(const Sample& sample, const Tracepoint& format, ThreadId thread);
  void noteWaking(const Sample& sample, const Tracepoint& format, StackId stack);
  /// A tracepoint's fields have the ids of the outermost PID namespace.
  std::optional<int32_t> tidOf(std::optional<uint64_t> outerId) const;

  const Metadata& metadata_;
  size_t attrsSeen_ = 0;
  bool hasSwitchRecords_ = false, hasSchedSwitch_ = false, isInNamespace_ = false;
  tsl::robin_map<uint64_t, int32_t, WordHash> tids_;
  std::unordered_map<int32_t, ThreadState> threads_;
  tsl::robin_map<uint64_t, uint64_t, WordHash> lastRecords_;
  std::vector<TimeRange> losses_;
  Result result_;
};

}  // namespace heatline::perf
