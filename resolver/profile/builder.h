#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "resolver/profile/profile.h"
#include "resolver/profile/stack_index.h"

namespace heatline {

/// Builds a Profile, interning equal rows. Throws Error if a limit in limits.h is exceeded.
class ProfileBuilder {
public:
  explicit ProfileBuilder(Format format);
  ~ProfileBuilder();

  /// Makes room for what a recording of this many bytes can be expected to hold. Unused room costs only
  /// address space, while a table that grows is copied to new pages each time.
  void reserveFor(uint64_t bytes);

  /// Always adds a new event. A duplicate name gets a suffix such as "#2".
  EventId addEvent(Event event);

  ThreadId thread(const Thread& thread);
  ObjectId object(const Object& object);
  RecordedFramesId recorded(const RecordedFrames& recorded);
  LocationId location(const Location& location);
  StackId stack(StackId caller, LocationId location);
  /// `innermostFirst` must not be empty.
  StackId stack(std::span<const LocationId> innermostFirst);
  /// Takes each descent to its end. The ids are those that stack() would give, but many are found sooner.
  void stacks(std::span<StackIndex::Descent> descents);
  /// Lets the misses of the processor's cache overlap for tallies that are about to be added.
  void prefetch(std::span<const Tally> tallies);
  /// Adds to the equal tally, and returns its index. Throws Error if the event's sums would overflow.
  uint32_t add(const Tally& tally);
  /// The same for samples that have no times.
  uint32_t count(EventId event, ThreadId thread, StackId stack, Count count);
  /// Adds one sample, and keeps it in Profile::timedSamples if it has a `time`.
  void sample(const Tally& one, std::optional<uint64_t> time, bool isWait = false);
  void addCall(const CallCost& call);
  /// For a reader that counts before it knows its events. Nothing may be counted afterwards.
  void renumberEvents(const Table<EventId, EventId>& numbers);
  /// Extends the profile's duration to `time`. If `keep`, returns that time counted from the first one.
  std::optional<uint64_t> noteTime(std::optional<uint64_t> time, bool keep) {
    if (!time) return std::nullopt;
    if (!firstTime_) firstTime_ = time;
    const uint64_t elapsed = *time - std::min(*time, *firstTime_);
    profile_.duration = std::max(profile_.duration, elapsed);
    return keep ? std::optional(elapsed) : std::nullopt;
  }

  /// Gives access to the parts that are not interned: the machine, mappings and problems.
  Profile& profile() { return profile_; }
  Profile finish() &&;

private:
  void noteTimeless(EventId event);

  struct Indexes;
  Profile profile_;
  std::unique_ptr<Indexes> indexes_;
  std::optional<uint64_t> firstTime_;
  std::vector<bool> isTimeless_;
};

}  // namespace heatline
