#include "resolver/profile/perf/records/time_order.h"

#include <algorithm>
#include <list>
#include <utility>

#include "resolver/profile/perf/records/limits.h"
#include "resolver/profile/perf/records/tail_description.h"
#include "resolver/support/error.h"

namespace heatline::perf {
namespace {

/// Streams are read in steps of this many bytes of records.
constexpr uint64_t stepSize = 128 << 10;
/// If this many bytes are buffered before any FINISHED_ROUND record, the stream is assumed to have none.
constexpr size_t patience = 8 << 20;

uint64_t sizeOf(const Record& record) { return recordHeaderSize + record.body.bytes.size(); }

/// A source being read, and how far back in time its unread records can reach.
struct Lane {
  Lane(const RecordSource& source, BlockPool& pool, Health& health, const std::stop_token& stop)
      : source(source), stream(source, pool, health, stop) {}

  const RecordSource& source;
  RecordStream stream;
  /// No unread record is older than this.
  uint64_t horizon = 0;
  uint64_t bytesTaken = 0;

  /// A round is one pass by perf over all CPU buffers. Every record older than the newest record of one round
  /// has been written by the end of the next round.
  bool hasRounds = false;
  uint64_t newest = 0;
  uint64_t newestOfLastRound = 0;

  /// For a stream without rounds: the oldest timestamp in each step or any later step.
  std::vector<uint64_t> oldestFrom;
};

class Merger {
public:
  Merger(const Metadata& metadata, const ReadOptions& options, const Deliver& deliver)
      : metadata_(metadata), options_(options), deliver_(deliver) {}

  void run(std::span<const RecordSource> sources, Health& health) {
    std::list<Lane> lanes;
    for (const RecordSource& source : sources) {
      lanes.emplace_back(source, pool_, health, options_.stop);
      const uint64_t end = std::min(source.end, source.input->size().value_or(0));
      totalBytes_ += end - std::min(end, source.begin);
    }
    if (sources.size() == 1 && totalBytes_ > options_.readAheadFrom) lanes.front().stream.readAhead();
    const auto furthestBehind = [&] { return std::ranges::min_element(lanes, {}, &Lane::horizon); };
    while (!lanes.empty()) {
      // A folder's first file describes the processes that were already running, so read all of it first.
      const auto lane = &lanes.front().source == sources.data() ? lanes.begin() : furthestBehind();
      if (!step(*lane)) lanes.erase(lane);
      if (sortsAll()) {
        if (bytesHeld() > limits::perfOverwrittenBytes) deliverOlderHalf();
        continue;
      }
      // Scanning the buffered records is costly, so wait until their number has grown by a quarter.
      if (!lanes.empty() && waiting_.size() > leftWaiting_ + leftWaiting_ / 4)
        deliverUpTo(furthestBehind()->horizon);
      if (bytesHeld() > limits::perfWaitingBytes) deliverOlderHalf();
    }
    deliverUpTo(UINT64_MAX);
  }

private:
  struct Waiting {
    Record record;
    Block* block;
    uint64_t time;
  };
  /// A (time, index) sort key for a buffered record. The index keeps file order among equal times.
  using Turn = std::pair<uint64_t, size_t>;

  /// Counts the lists too, which can be larger than the records. They need twice their size to grow or be
  /// sorted.
  size_t bytesHeld() const {
    return pool_.bytesInUse() + waiting_.size() * 2 * (sizeof(Waiting) + sizeof(Turn));
  }

  /// A pipe tells this only after its first records.
  bool sortsAll() const { return metadata_.events.overwrite() || metadata_.describesAtEnd; }

  uint64_t timeOf(const Record& record) const {
    return record.type < FirstToolRecord ? metadata_.events.timeOf(record) : 0;
  }

  uint64_t timeWhenSortingAll(const Record& record, const Lane& lane) {
    uint64_t time = timeOf(record);
    // With --per-thread no record has a time, and only their places say that the first round runs backwards.
    if (const auto& attrs = metadata_.events.attrs(); !lane.hasRounds && !attrs.empty() &&
                                                      attrs.begin()->overwrites &&
                                                      !attrs.begin()->samples(PERF_SAMPLE_TIME)) {
      if (record.type < FirstToolRecord) time = UINT64_MAX - lane.bytesTaken;
      // What precedes this record is perf's own description of the processes, which runs forwards.
      if (record.type == FinishedInitRecord)
        for (Waiting& waiting : waiting_) waiting.time = 1;
    }
    if (time == 0) return tail_.timeFor(record);
    tail_.note(record, time);
    return time;
  }

  /// Reads to the end of a round or step. Returns false when the lane is exhausted.
  bool step(Lane& lane) {
    const uint64_t before = lane.stream.progress();
    const uint64_t stepEnd = (lane.bytesTaken / stepSize + 1) * stepSize;
    bool more = true;
    for (Record record; lane.bytesTaken < stepEnd;) {
      more = lane.stream.next(record);
      if (!more) break;
      lane.bytesTaken += sizeOf(record);
      if (record.type == FinishedRoundRecord) {
        lane.hasRounds = true;
        lane.horizon = std::max(lane.horizon, std::exchange(lane.newestOfLastRound, lane.newest));
        break;
      }
      if (const uint64_t time = sortsAll() ? timeWhenSortingAll(record, lane) : timeOf(record); time == 0) {
        deliver_({&record, 1});
      } else {
        lane.newest = std::max(lane.newest, time);
        ++lane.stream.block()->users;
        waiting_.push_back({record, lane.stream.block(), time});
      }
    }
    report(lane.stream.progress() - before);

    if (more && !sortsAll() && !lane.hasRounds && lane.oldestFrom.empty() && lane.source.input->size() &&
        pool_.bytesInUse() > patience) {
      lane.oldestFrom = survey(lane.source);
      leftWaiting_ = 0;
    }
    if (const uint64_t next = lane.bytesTaken / stepSize; next < lane.oldestFrom.size())
      lane.horizon = lane.oldestFrom[next];
    return more;
  }

  /// Computes Lane::oldestFrom in an extra pass over the source, which is cheaper than buffering the source.
  std::vector<uint64_t> survey(const RecordSource& source) {
    Health toldByTheOtherReading;
    RecordStream stream(source, pool_, toldByTheOtherReading, options_.stop);
    std::vector<uint64_t> oldest{UINT64_MAX};
    uint64_t bytesTaken = 0;
    for (Record record; stream.next(record);) {
      if (const uint64_t time = timeOf(record); time != 0) oldest.back() = std::min(oldest.back(), time);
      bytesTaken += sizeOf(record);
      oldest.resize(bytesTaken / stepSize + 1, UINT64_MAX);
    }
    for (size_t step = oldest.size() - 1; step > 0; --step)
      oldest[step - 1] = std::min(oldest[step - 1], oldest[step]);
    return oldest;
  }

  void deliverUpTo(uint64_t horizon) { deliverOlderThan({horizon, SIZE_MAX}); }

  void deliverOlderHalf() {
    if (waiting_.empty()) return;
    turns_.clear();
    for (size_t index = 0; index < waiting_.size(); ++index) turns_.emplace_back(waiting_[index].time, index);
    const auto middle = turns_.begin() + std::ssize(turns_) / 2;
    std::ranges::nth_element(turns_, middle);
    deliverOlderThan({middle->first, middle->second + 1});
  }

  void deliverOlderThan(Turn limit) {
    turns_.clear();
    for (size_t index = 0; index < waiting_.size(); ++index)
      if (const Turn turn{waiting_[index].time, index}; turn < limit) turns_.push_back(turn);
    // The timestamps come in long ascending runs, which suit a merge sort.
    if (!std::ranges::is_sorted(turns_)) std::ranges::stable_sort(turns_, {}, &Turn::first);
    constexpr size_t mostAtOnce = 256;
    for (const Turn& turn : turns_) {
      due_.push_back(waiting_[turn.second].record);
      if (due_.size() < mostAtOnce && &turn != &turns_.back()) continue;
      deliver_(due_);
      throwIfStopped(options_.stop);
      due_.clear();
    }
    for (const auto& [time, index] : turns_) pool_.release(std::exchange(waiting_[index].block, nullptr));
    std::erase_if(waiting_, [](const Waiting& waiting) { return !waiting.block; });
    leftWaiting_ = waiting_.size();
  }

  void report(uint64_t newBytes) {
    bytesRead_ += newBytes;
    if (options_.onProgress && newBytes > 0 && totalBytes_ > 0)
      options_.onProgress(std::min(1.0, static_cast<double>(bytesRead_) / static_cast<double>(totalBytes_)));
  }

  const Metadata& metadata_;
  const ReadOptions& options_;
  const Deliver& deliver_;
  BlockPool pool_;
  TailDescription tail_;
  std::vector<Waiting> waiting_;
  std::vector<Turn> turns_;
  std::vector<Record> due_;
  size_t leftWaiting_ = 0;
  uint64_t totalBytes_ = 0;
  uint64_t bytesRead_ = 0;
};

}  // namespace

void readInTimeOrder(std::span<const RecordSource> sources, const Metadata& metadata, Health& health,
                     const ReadOptions& options, const Deliver& deliver) {
  Merger(metadata, options, deliver).run(sources, health);
}

}  // namespace heatline::perf
