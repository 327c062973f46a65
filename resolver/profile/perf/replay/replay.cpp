#include "resolver/profile/perf/replay/replay.h"

#include <algorithm>
#include <utility>

#include "resolver/profile/perf/records/limits.h"
#include "resolver/profile/perf/replay/idle_time.h"
#include "resolver/profile/perf/replay/off_cpu.h"
#include "resolver/profile/waiting.h"
#include "resolver/support/error.h"

namespace heatline::perf {

Replay::Replay(Metadata& metadata, Health& health, const ReadOptions& options, uint64_t size)
    : metadata_(metadata),
      health_(health),
      options_(options),
      locator_(builder_, metadata, options),
      stacks_(locator_, builder_.profile(), metadata.machine, options, health) {
  builder_.reserveFor(size);
}

void Replay::apply(std::span<const Record> records) {
  constexpr size_t growthStep = 2048;
  while (!records.empty()) {
    const size_t samples = applySamples(records);
    if (samples == 0 && !dispatch(records.front())) ++health_.damagedRecords;
    records = records.subspan(std::max<size_t>(samples, 1));
  }
  if (const Profile& profile = builder_.profile();
      options_.onGrowth && profile.locations.size() >= locationsShown_ + growthStep) {
    locationsShown_ = profile.locations.size();
    options_.onGrowth(profile,
                      std::ranges::count(metadata_.events.attrs(), StackKind::FramePointer, stacksOf) > 0);
  }
}

bool Replay::dispatch(const Record& record) {
  constexpr uint16_t droppedByFilter = 1 << 15;
  Cursor fields = record.fields();
  const bool isOfTask =
      record.type == PERF_RECORD_COMM || record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT;
  if (isOfTask) noteRecordTime(metadata_.events.timeOf(record));
  switch (record.type) {
  case DeferredChainRecord: return applyDeferredChain(record);
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE: return applySwitch(record);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2: return applyMmap(record);
  case PERF_RECORD_COMM: return processes_.applyComm(record, metadata_.events.timeOf(record));
  case PERF_RECORD_FORK: return processes_.applyFork(record, metadata_.events.timeOf(record));
  case PERF_RECORD_EXIT: return processes_.applyExit(record);
  case PERF_RECORD_KSYMBOL: return locator_.applyKernelSymbol(record);
  case PERF_RECORD_THROTTLE: ++health_.throttles; return true;
  case PERF_RECORD_LOST:
    waits_.noteLoss(fields.u64(), metadata_.events.timeOf(record));
    health_.lostRecords += fields.u64();
    return fields.ok();
  case PERF_RECORD_LOST_SAMPLES:
    if (!(record.misc & droppedByFilter)) health_.lostSamples += fields.u64();
    return fields.ok();
  default: return metadata_.addToolRecord(record);
  }
}

bool Replay::applyMmap(const Record& record) {
  const std::optional<Mmap> mmap = parseMmap(record);
  if (!mmap) return false;
  const uint16_t mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) return true;
  if (mmap->mode == Mode::Kernel) {
    locator_.addKernelMap(*mmap);
    return true;
  }
  Process& process = *processes_.task(mmap->pid, mmap->tid).process;
  if (!mmap->executable)
    processes_.unmap(process, mmap->start, mmap->end);
  else if (mmap->isAnonymous())
    processes_.mapAnonymous(process, locator_.mapOf(*mmap, process));
  else
    processes_.mapFile(process, locator_.mapOf(*mmap, process));
  // To say that a probed line never ran, the profile needs its binary even without a hit.
  if (mmap->executable && probes_.areInBinary(mmap->path)) locator_.inProcess(process, mmap->start);
  return true;
}

/// All are parsed first, so that the misses of the processor's cache overlap for their addresses.
size_t Replay::applySamples(std::span<const Record> records) {
  constexpr size_t mostSamples = 16;
  parsed_.clear();
  size_t taken = 0;
  for (; taken < std::min(records.size(), mostSamples) && records[taken].type == PERF_RECORD_SAMPLE;
       ++taken) {
    const Record& record = records[taken];
    const std::optional<EventId> event = metadata_.events.ownerOf(record);
    Sample& sample = parsed_.emplace_back(&record, event.value_or(EventId())).sample;
    if (const Attr* attr = event ? &metadata_.events.attrs()[*event] : nullptr;
        attr != nullptr && parseSample(record, *attr, sample) &&
        (!isOffCpuEvent(*event) || unpackOffCpuSample(sample, *attr))) {
      stacks_.prefetch(sample);
    } else {
      parsed_.pop_back();
      ++health_.damagedRecords;
    }
  }
  for (const ParsedSample& parsed : parsed_) applySample(parsed);
  return taken;
}

void Replay::applySample(const ParsedSample& parsed) {
  const auto& [record, event, sample] = parsed;
  const Attr& attr = metadata_.events.attrs()[event];
  noteRecordTime(sample.time.value_or(0));
  findShares(sample, event);
  health_.samples += shares_.size();
  if (shares_.empty()) return;
  for (const Share& share : shares_)
    if ((record->misc & PERF_RECORD_MISC_EXACT_IP) == 0 || share.event != event)
      inexact_.set(indexOf(share.event));
  const std::optional<uint64_t> time = builder_.noteTime(sample.time, options_.keepTimes);

  Task& task = processes_.task(sample.pid, sample.tid);
  processes_.noteSample(*task.process, sample.mode);
  const ThreadId thread = threadOf(task);
  locator_.setMonotonicTime(attr.hasMonotonicTimes ? sample.time : std::nullopt);
  const auto [frames, cookie] = stacks_.read(sample, *task.process, shares_.size());
  if (attr.type == PERF_TYPE_TRACEPOINT) frames.front() = probes_.take(event, frames.front(), sample.raw);
  if (!cookie) batch_.add(frames, shares_, thread, time);
  if (sample.time && waits_.areRecorded()) {
    waits_.noteRecord(metadata_.events.idOf(*record), *sample.time);
    waits_.noteSample(sample, attr, thread, cookie ? noId<StackId> : batch_.flush());
  }
  if (!cookie) return;
  // A new cookie means that the thread returned to user space and the old deferred chain was lost.
  constexpr size_t longestWait = 1 << 16;
  std::vector<Deferred>& waiting = deferred_[{sample.pid, sample.tid}];
  if (!waiting.empty() && (waiting.front().cookie != *cookie || waiting.size() == longestWait))
    countWithoutUserFrames(std::exchange(waiting, {}));
  waiting.push_back(
      {*cookie, thread, {frames.begin(), frames.end()}, shares_, time, sample.time.value_or(0)});
}

bool Replay::applyDeferredChain(const Record& record) {
  Cursor fields = record.fields();
  const uint64_t cookie = fields.u64();
  const Words chain = fields.words(fields.u64());
  const int32_t pid = fields.i32();
  const int32_t tid = fields.i32();
  if (!fields.ok()) return false;

  const auto waiting = deferred_.find({pid, tid});
  if (waiting == deferred_.end() || waiting->second.front().cookie != cookie) return true;
  const Task& task = processes_.task(pid, tid);
  for (const Deferred& sample : waiting->second) {
    batch_.add(stacks_.complete(sample.frames, chain, *task.process, sample.shares.size()), sample.shares,
               sample.thread, sample.time);
    if (waits_.areRecorded()) waits_.completeStack(tid, sample.recordedTime, batch_.flush());
  }
  deferred_.erase(waiting);
  return true;
}

bool Replay::applySwitch(const Record& record) {
  Cursor fields = record.fields();
  if (record.type == PERF_RECORD_SWITCH_CPU_WIDE) fields.skip(8);  // the other thread
  const int32_t pid = fields.i32(), tid = fields.i32();
  const uint64_t time = metadata_.events.timeOf(record);
  const std::optional<EventId> event = metadata_.events.ownerOf(record);
  if (time == 0 || !event || !metadata_.events.attrs()[*event].samples(PERF_SAMPLE_TID)) return true;
  noteRecordTime(time);
  waits_.noteRecord(metadata_.events.idOf(record), time);
  // 0 is the idle task, and -1 one that has ended.
  if (tid <= 0 || !fields.ok()) return fields.ok();
  if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
    waits_.switchIn(tid, time);
  } else if (Task& task = processes_.task(pid, tid); !task.exited) {
    builder_.noteTime(time, false);
    waits_.switchOut(tid, threadOf(task), time, (record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0);
  }
  return true;
}

ThreadId Replay::threadOf(Task& task) {
  if (task.thread == noId<ThreadId>)
    task.thread = builder_.thread({task.process->pid, task.tid, task.command});
  return task.thread;
}

bool Replay::isOffCpuEvent(EventId event) {
  const Attr& attr = metadata_.events.attrs()[event];
  if (attr.type != PERF_TYPE_SOFTWARE || attr.config != PERF_COUNT_SW_BPF_OUTPUT) return false;
  const auto [known, isNew] = isOffCpu_.try_emplace(event);
  if (isNew) known->second = isOffCpu(attr, metadata_.events.names()[event]);
  return known->second;
}

void Replay::noteRecordTime(uint64_t time) {
  if (time == 0) return;
  firstTime_ = std::min(firstTime_, time);
  lastTime_ = std::max(lastTime_, time);
}

/// A sample with counter values counts once for each counter that changed, weighted by the change.
void Replay::findShares(const Sample& sample, EventId event) {
  shares_.clear();
  const CounterValues& counters = sample.counters;
  if (!counters.idPlace) {
    shares_.push_back({event, sample.period, isOffCpuEvent(event)});
    return;
  }
  const Attr& attr = metadata_.events.attrs()[event];
  const int32_t thread = attr.inherit ? sample.tid : 0;
  for (size_t index = 0; index < counters.count; ++index) {
    const std::optional<EventId> member = metadata_.events.withId(counters.id(index));
    if (!member && index > 0) continue;
    const uint64_t value = counters.value(index);
    // The oldest sample that was not overwritten has all that was counted since the start.
    const auto last = counters_.try_emplace({counters.id(index), thread}, attr.overwrites ? value : 0).first;
    const uint64_t before = std::exchange(last.value(), value);
    // A counter that decreased belongs to a new thread that reuses the tid.
    if (const EventId counted = member.value_or(event); value != before)
      shares_.push_back({counted, value > before ? value - before : value, isOffCpuEvent(counted)});
  }
  if (counters_.size() > limits::perfCounters)
    throw Error("the recording has more than {} counters, which is the limit", limits::perfCounters);
}

void Replay::countWithoutUserFrames(std::span<const Deferred> samples) {
  for (const Deferred& sample : samples) batch_.add(sample.frames, sample.shares, sample.thread, sample.time);
}

/// Counts the waits for two events that follow the recorded ones: "blocked" and "preempted".
void Replay::addWaits() {
  const auto [waits, broken] = std::move(waits_).finish();
  health_.waits = waits.size();
  health_.brokenWaits = broken;
  const auto blocked = static_cast<uint32_t>(metadata_.events.attrs().size());
  std::optional<StackId> noStack;
  for (const Wait& wait : waits) {
    if (wait.stack == noId<StackId> && !noStack)
      noStack = builder_.stack(
          noId<StackId>,
          builder_.location({builder_.object({Object::Kind::None, std::string(stacklessWaitPath)})}));
    builder_.noteTime(wait.end, false);
    builder_.sample({EventId{blocked + (wait.isPreempted ? 1 : 0)},
                     wait.thread,
                     wait.stack != noId<StackId> ? wait.stack : *noStack,
                     {1, static_cast<int64_t>(wait.end - wait.start)},
                     wait.waker},
                    builder_.noteTime(wait.start, options_.keepTimes), true);
  }
}

/// Adds the events, dropping unsampled dummy events, and renumbers the tallies to match.
void Replay::addEvents() {
  const Table<EventId, Attr>& attrs = metadata_.events.attrs();
  std::vector<bool> sampled(attrs.size() + 2);
  for (const Tally& tally : builder_.profile().tallies) sampled[indexOf(tally.event)] = true;

  const Table<EventId, std::string> names = metadata_.events.names();
  Table<EventId, EventId> renumbered(attrs.size());
  StackKind stacks = StackKind::None;
  for (const EventId id : attrs.ids()) {
    const Attr& attr = attrs[id];
    if (!sampled[indexOf(id)] && isDummy(attr)) continue;
    const bool isWait = isOffCpu(attr, names[id]);
    renumbered[id] = builder_.addEvent({.name = names[id],
                                        .unit = std::string(isWait ? "nanoseconds" : unitOf(attr)),
                                        .stacks = stacksOf(attr),
                                        .skid = skidOf(attr, !inexact_[indexOf(id)]),
                                        .isWait = isWait});
    stacks = std::max(stacks, stacksOf(attr));
  }
  if (health_.waits > 0)
    for (const char* name : {"blocked", "preempted"})
      renumbered.add(builder_.addEvent({.name = name,
                                        .unit = "nanoseconds",
                                        .stacks = stacks,
                                        .skid = Skid::None,
                                        .isWait = true,
                                        .isDerived = true}));
  builder_.renumberEvents(renumbered);
}

Profile Replay::finish() && {
  if (metadata_.events.attrs().empty())
    throw Error("the perf.data is cut short or damaged: it ends before it names an event");
  for (const auto& [thread, samples] : deferred_) countWithoutUserFrames(samples);
  batch_.flush();
  addWaits();
  Profile& profile = builder_.profile();
  profile.elapsed = lastTime_ - std::min(firstTime_, lastTime_);
  const std::optional<Problem> mostlyWaiting = mostlyWaitingProblem(profile, metadata_, health_);
  addEvents();
  locator_.finish(processes_.living(), lastTime_);
  profile.machine = metadata_.machine;
  if (!metadata_.hasPauses && !metadata_.hasGaps) profile.commandLine = metadata_.commandLine;
  std::ranges::move(problemsOf(health_, profile), std::back_inserter(profile.problems));
  if (profile.hasProbes() && processes_.isCommandOutlived())
    profile.problems.push_back(
        {Reason::Unfinished, "A process went on after the command had ended, and its later hits are missing.",
         "Have the command wait for it, or count in the running process with -p."});
  if (health_.waits > 0 && std::prev(profile.events.end())->stacks == StackKind::FramePointer)
    profile.problems.push_back({Reason::BrokenStacks,
                                "Waits begin in the C library. Unless that has frame pointers, a wait is on "
                                "the line of a caller, or on none of yours.",
                                "Record with --call-graph dwarf."});
  if (mostlyWaiting) profile.problems.push_back(*mostlyWaiting);
  return std::move(builder_).finish();
}

}  // namespace heatline::perf
