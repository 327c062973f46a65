#include "resolver/profile/builder.h"

#include <algorithm>
#include <map>

#include "resolver/profile/limits.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"
#include "resolver/support/prefetch.h"

namespace heatline {
namespace {

void checkLimit(size_t size, size_t limit, const char* what) {
  if (size > limit) throw Error("the profile has more than {} {}, which is the limit", limit, what);
}

template <class Index, class Id, class Row>
Id internRow(Index& index, Table<Id, Row>& table, const Row& row, size_t limit, const char* what) {
  const auto [entry, isNew] = index.try_emplace(row, Id{static_cast<uint32_t>(table.size())});
  if (isNew) {
    checkLimit(table.size() + 1, limit, what);
    table.add(row);
  }
  return entry->second;
}

size_t hashOfTally(const Tally& tally) {
  return hashWords(pack(tally.event, tally.thread), pack(tally.stack, tally.waker));
}

bool countTogether(const Tally& a, const Tally& b) {
  return a.event == b.event && a.thread == b.thread && a.stack == b.stack && a.waker == b.waker;
}

}  // namespace

struct ProfileBuilder::Indexes {
  StackIndex stacks;
  std::map<std::string, int> eventNames;
  std::map<Thread, ThreadId> threads;
  std::map<Object, ObjectId> objects;
  std::map<RecordedFrames, RecordedFramesId> recordedFrames;
  RowIndex locations;
  /// Most stacks have one tally, so only their further ones are in `tallies`.
  RowIndex tallies;
  std::vector<uint32_t> firstTallies;
  /// The sum of absolute values per event. If it does not overflow, no sum over a subset of tallies can.
  std::vector<Count> magnitudes;
  Count callMagnitude;
};

ProfileBuilder::ProfileBuilder(Format format)
    : profile_{.format = format}, indexes_(std::make_unique<Indexes>(StackIndex(profile_.stacks))) {}

ProfileBuilder::~ProfileBuilder() = default;

void ProfileBuilder::reserveFor(uint64_t bytes) {
  constexpr uint64_t mostBytes = 64 << 20, bytesPerNode = 24, bytesPerSample = 64;
  bytes = std::min(bytes, mostBytes);
  profile_.stacks.reserve(bytes / bytesPerNode);
  indexes_->firstTallies.reserve(bytes / bytesPerNode);
  profile_.locations.reserve(bytes / bytesPerSample);
  profile_.tallies.reserve(bytes / bytesPerSample);
}

EventId ProfileBuilder::addEvent(Event event) {
  checkLimit(profile_.events.size() + 1, limits::events, "events");
  const std::string wanted = event.name;
  while (!indexes_->eventNames.try_emplace(event.name, 1).second)
    event.name = fmt::format("{}#{}", wanted, ++indexes_->eventNames[wanted]);
  return profile_.events.add(std::move(event));
}

ThreadId ProfileBuilder::thread(const Thread& thread) {
  return internRow(indexes_->threads, profile_.threads, thread, limits::threads, "threads");
}

ObjectId ProfileBuilder::object(const Object& object) {
  return internRow(indexes_->objects, profile_.objects, object, limits::objects, "binaries");
}

RecordedFramesId ProfileBuilder::recorded(const RecordedFrames& recorded) {
  return internRow(indexes_->recordedFrames, profile_.recordedFrames, recorded, limits::namedFrames,
                   "distinct frames");
}

LocationId ProfileBuilder::location(const Location& location) {
  auto& locations = profile_.locations;
  const LocationId id{
      indexes_->locations.intern(hashWords(location.position, pack(location.object, location.recorded)),
                                 static_cast<uint32_t>(locations.size()),
                                 [&](uint32_t row) { return locations[LocationId{row}] == location; })};
  if (indexOf(id) == locations.size()) locations.add(location);
  checkLimit(locations.size(), limits::locations, "distinct addresses");
  return id;
}

StackId ProfileBuilder::stack(StackId caller, LocationId location) {
  const StackId id = indexes_->stacks.intern({caller, location});
  checkLimit(profile_.stacks.size(), limits::stacks, "distinct call paths");
  return id;
}

void ProfileBuilder::stacks(std::span<StackIndex::Descent> descents) {
  indexes_->stacks.descend(descents);
  for (auto& [frames, reached] : descents)
    for (; !frames.empty(); frames = frames.first(frames.size() - 1)) reached = stack(reached, frames.back());
}

StackId ProfileBuilder::stack(std::span<const LocationId> innermostFirst) {
  checkLimit(innermostFirst.size(), limits::stackDepth, "frames in one stack");
  StackId id = noId<StackId>;
  for (size_t depth = innermostFirst.size(); depth-- > 0;) id = stack(id, innermostFirst[depth]);
  return id;
}

uint32_t ProfileBuilder::count(EventId event, ThreadId thread, StackId stack, Count count) {
  noteTimeless(event);
  return add({event, thread, stack, count});
}

void ProfileBuilder::sample(const Tally& one, std::optional<uint64_t> time, bool isWait) {
  const uint32_t tally = add(one);
  time ? profile_.timedSamples.add({*time, one.count.weight, tally, isWait}) : noteTimeless(one.event);
}

void ProfileBuilder::addCall(const CallCost& call) {
  limits::addMagnitude(indexes_->callMagnitude, call.count);
  checkLimit(profile_.calls.size() + 1, limits::tallies, "calls");
  profile_.calls.push_back(call);
}

void ProfileBuilder::noteTimeless(EventId event) {
  if (indexOf(event) >= isTimeless_.size()) isTimeless_.resize(indexOf(event) + 1);
  isTimeless_[indexOf(event)] = true;
}

void ProfileBuilder::prefetch(std::span<const Tally> tallies) {
  std::vector<uint32_t>& firstTallies = indexes_->firstTallies;
  firstTallies.resize(profile_.stacks.size(), RowIndex::none);
  const auto prefetchRow = [&](uint32_t row) {
    if (row != RowIndex::none) heatline::prefetch(&profile_.tallies[row]);
  };
  for (const Tally& tally : tallies) {
    heatline::prefetch(&firstTallies[indexOf(tally.stack)]);
    indexes_->tallies.prefetch(hashOfTally(tally));
  }
  for (const Tally& tally : tallies) {
    prefetchRow(firstTallies[indexOf(tally.stack)]);
    prefetchRow(indexes_->tallies.candidate(hashOfTally(tally)));
  }
}

uint32_t ProfileBuilder::add(const Tally& tally) {
  const auto& [event, thread, stack, count, waker] = tally;
  std::vector<Count>& magnitudes = indexes_->magnitudes;
  if (indexOf(event) >= magnitudes.size()) magnitudes.resize(indexOf(event) + 1);
  limits::addMagnitude(magnitudes[indexOf(event)], count);

  auto& tallies = profile_.tallies;
  auto& firstTallies = indexes_->firstTallies;
  const auto fresh = static_cast<uint32_t>(tallies.size());
  if (indexOf(stack) >= firstTallies.size()) firstTallies.resize(profile_.stacks.size(), RowIndex::none);
  uint32_t place = firstTallies[indexOf(stack)];
  const auto isSame = [&](uint32_t row) { return countTogether(tallies[row], tally); };
  if (place == RowIndex::none)
    place = firstTallies[indexOf(stack)] = fresh;
  else if (!isSame(place))
    place = indexes_->tallies.intern(hashOfTally(tally), fresh, isSame);
  if (place == fresh) {
    checkLimit(tallies.size() + 1, limits::tallies, "distinct stacks over its events and threads");
    tallies.push_back({event, thread, stack, {}, waker});
  }
  tallies[place].count += count;
  return place;
}

void ProfileBuilder::renumberEvents(const Table<EventId, EventId>& numbers) {
  for (Tally& tally : profile_.tallies) tally.event = numbers[tally.event];
  const std::vector<bool> wasTimeless = std::exchange(isTimeless_, {});
  for (uint32_t old = 0; old < wasTimeless.size(); ++old)
    if (wasTimeless[old]) noteTimeless(numbers[EventId{old}]);
}

Profile ProfileBuilder::finish() && {
  for (const EventId event : profile_.events.ids())
    profile_.events[event].lacksTimes |= indexOf(event) < isTimeless_.size() && isTimeless_[indexOf(event)];
  // Many profiles may be merged, and reserveFor() is far too generous for those with stack copies.
  const auto dropUnusedRoom = [](auto& rows) {
    if (rows.capacity() > 8 * rows.size()) rows.shrink_to_fit();
  };
  dropUnusedRoom(profile_.stacks);
  dropUnusedRoom(profile_.locations);
  dropUnusedRoom(profile_.tallies);
  auto& mappings = profile_.mappings;
  std::sort(mappings.begin(), mappings.end());
  mappings.erase(std::unique(mappings.begin(), mappings.end()), mappings.end());
  return std::move(profile_);
}

}  // namespace heatline
