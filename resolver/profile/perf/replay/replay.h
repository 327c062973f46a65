#pragma once

#include <tsl/robin_map.h>

#include <bitset>
#include <map>
#include <optional>
#include <vector>

#include "resolver/profile/builder.h"
#include "resolver/profile/limits.h"
#include "resolver/profile/perf/replay/probe_hits.h"
#include "resolver/profile/perf/replay/sample_batch.h"
#include "resolver/profile/perf/replay/stacks.h"
#include "resolver/profile/perf/replay/waits.h"

namespace heatline::perf {

/// Replays a recording's records in time order and builds its Profile.
class Replay {
public:
  /// `size` is that of the recording in bytes, or 0.
  Replay(Metadata& metadata, Health& health, const ReadOptions& options, uint64_t size);

  void apply(std::span<const Record> records);
  Profile finish() &&;

private:
  struct ParsedSample {
    const Record* record;
    EventId event;
    Sample sample;
  };
  /// A sample that is waiting for its deferred user-space call chain.
  struct Deferred {
    uint64_t cookie;
    ThreadId thread;
    std::vector<LocationId> frames;
    std::vector<Share> shares;
    /// The time to keep for it, and the one in its record.
    std::optional<uint64_t> time;
    uint64_t recordedTime;
  };
  struct CounterHash {
    size_t operator()(std::pair<uint64_t, int32_t> key) const { return hashWords(key.first, key.second); }
  };

  /// Applies some samples from the front of `records`, and returns how many.
  size_t applySamples(std::span<const Record> records);
  void applySample(const ParsedSample& parsed);
  /// Each returns false for a damaged record.
  bool dispatch(const Record& record);
  bool applyMmap(const Record& record);
  bool applyDeferredChain(const Record& record);
  bool applySwitch(const Record& record);

  void findShares(const Sample& sample, EventId event);
  void countWithoutUserFrames(std::span<const Deferred> samples);
  ThreadId threadOf(Task& task);
  bool isOffCpuEvent(EventId event);
  void noteRecordTime(uint64_t time);
  void addWaits();
  void addEvents();

  Metadata& metadata_;
  Health& health_;
  const ReadOptions& options_;
  ProfileBuilder builder_{Format::PerfData};
  Processes processes_;
  Locator locator_;
  StackReader stacks_;
  Waits waits_{metadata_};
  ProbeHits probes_{builder_, metadata_};
  SampleBatch batch_{builder_};

  std::vector<ParsedSample> parsed_;
  std::vector<Share> shares_;
  /// The last value of each counter, keyed by its id and, for inherited events, the tid.
  tsl::robin_map<std::pair<uint64_t, int32_t>, uint64_t, CounterHash> counters_;
  /// The waiting samples, keyed by pid and tid. All samples of one thread have the same cookie.
  std::map<std::pair<int32_t, int32_t>, std::vector<Deferred>> deferred_;
  /// The events with a sample that the processor did not mark as exact.
  std::bitset<limits::events> inexact_;
  size_t locationsShown_ = 0;
  uint64_t firstTime_ = UINT64_MAX, lastTime_ = 0;
  /// Whether each event of BPF output is that of `--off-cpu`.
  std::map<EventId, bool> isOffCpu_;
};

}  // namespace heatline::perf
