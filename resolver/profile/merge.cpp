#include "resolver/profile/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "resolver/profile/builder.h"
#include "resolver/profile/event_name.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

std::string eventLabel(const EventName& name, const std::string& unit) {
  return fmt::format("{} ({})", name.text(), unit);
}

/// Throws if a profile shares no event with those before it. Ignores events without samples, such as dummy.
void requireSharedEvents(std::span<const Profile> profiles) {
  std::set<std::string> before;
  for (size_t index = 0; index < profiles.size(); ++index) {
    std::set<EventId> sampled;
    for (const Tally& tally : profiles[index].tallies) sampled.insert(tally.event);
    std::set<std::string> own;
    for (const EventId id : sampled) {
      const Event& event = profiles[index].events[id];
      own.insert(eventLabel(EventName::parse(event.name).onAllCores(), event.unit));
    }
    if (!before.empty() && !own.empty() &&
        std::ranges::none_of(own, [&](const std::string& event) { return before.contains(event); }))
      throw Error("the profiles share no event: profile {} has {}, against {} before it", index + 1,
                  fmt::join(own, ", "), fmt::join(before, ", "));
    before.merge(own);
  }
}

const Object* kernelObjectOf(const Profile& profile) {
  const auto found = std::ranges::find(profile.objects, Object::Kind::Kernel, &Object::kind);
  return found == profile.objects.end() ? nullptr : &*found;
}

/// Picks the profile that supplies the merged Machine: the first with the most kernel information.
const Profile& referenceAmong(std::span<const Profile> profiles) {
  return *std::ranges::max_element(profiles, {}, [](const Profile& profile) {
    return std::tuple(kernelObjectOf(profile) != nullptr, raw(profile.machine.kernelSymbolAddress) != 0,
                      !profile.machine.release.empty());
  });
}

bool haveSameKernel(const Profile& one, const Profile& other) {
  const Object* first = kernelObjectOf(one);
  const Object* second = kernelObjectOf(other);
  if (first && second && !first->buildId.empty() && !second->buildId.empty())
    return first->buildId.matches(second->buildId);
  return !one.machine.release.empty() && one.machine.release == other.machine.release &&
         one.machine.architecture == other.machine.architecture;
}

int64_t samplesIn(std::span<const Profile> profiles) {
  Count total;
  for (const Profile& profile : profiles)
    for (const Tally& tally : profile.tallies) total += tally.count;
  return total.samples;
}

/// Copies one profile into the result.
class MergedPart {
public:
  MergedPart(ProfileBuilder& builder, const Profile& part, const Profile& reference)
      : builder_(builder),
        part_(part),
        reference_(reference),
        sameKernel_(&part == &reference || haveSameKernel(part, reference)) {}

  void add(const Table<EventId, EventId>& events, uint32_t run) {
    for (const Object& object : part_.objects) objects_.add(builder_.object(object));
    Table<LocationId, LocationId> locations;
    for (const Location& location : part_.locations) locations.add(copy(location));
    Table<StackId, StackId> stacks;
    for (const auto& [caller, location] : part_.stacks)
      stacks.add(builder_.stack(caller == noId<StackId> ? caller : stacks[caller], locations[location]));
    Table<ThreadId, ThreadId> threads;
    for (const Thread& thread : part_.threads)
      threads.add(builder_.thread({thread.pid, thread.tid, thread.command, run}));
    std::vector<uint32_t> tallies;
    tallies.reserve(part_.tallies.size());
    for (const auto& [event, thread, stack, count, waker] : part_.tallies)
      tallies.push_back(builder_.add({events[event], threads[thread], stacks[stack], count,
                                      waker == noId<StackId> ? waker : stacks[waker]}));
    part_.timedSamples.forEach({}, [&](const TimedSample& sample) {
      builder_.profile().timedSamples.add({sample.time, sample.weight, tallies[sample.tally], sample.isWait});
    });

    for (const auto& [event, stack, count, isRecursive] : part_.calls)
      builder_.addCall({events[event], stacks[stack], count, isRecursive});

    for (const auto& [location, count] : part_.executions)
      builder_.profile().executions[locations[location]] += count;

    for (Mapping mapping : part_.mappings) {
      mapping.object = objects_[mapping.object];
      if (mapping.pid != -1 || &part_ == &reference_) builder_.profile().mappings.push_back(mapping);
    }
  }

  bool lostKernelPlaces() const { return lostKernelPlaces_; }

private:
  /// Translates a kernel address of this part to the reference profile's KASLR slide, if possible.
  std::optional<uint64_t> rebase(uint64_t address) const {
    if (&part_ == &reference_) return address;
    const uint64_t from = raw(part_.machine.kernelSymbolAddress);
    const uint64_t to = raw(reference_.machine.kernelSymbolAddress);
    if (!sameKernel_ || from == 0 || to == 0 || part_.machine.kernelSymbol != reference_.machine.kernelSymbol)
      return std::nullopt;
    // Trampolines and BPF programs lie outside the image, and do not slide with it.
    constexpr uint64_t largestImage = 256 << 20;
    return from == to || address - from < largestImage ? std::optional(address - from + to) : std::nullopt;
  }

  LocationId copy(const Location& location) {
    using enum Object::Kind;
    const Object& object = part_.objects[location.object];
    const bool hasFrames = location.recorded != noId<RecordedFramesId>;
    const RecordedFrames original =
        hasFrames ? part_.recordedFrames[location.recorded] : RecordedFrames{.hasPosition = true};
    RecordedFrames recorded = original;
    Location result{.object = objects_[location.object], .position = location.position};

    // Without a build id, these objects are found by kernel release, and the merged profile has another.
    const bool isForeign =
        !sameKernel_ &&
        (object.kind == Kernel || ((object.kind == Module || object.kind == Vdso) && object.buildId.empty()));
    const auto position = object.kind == Kernel ? rebase(location.position) : location.position;
    if (isForeign) recorded.symbolOffset.reset();
    if (isForeign || !position) recorded.hasPosition = false;
    result.position = recorded.hasPosition ? *position : 0;

    lostKernelPlaces_ |= recorded != original;
    if (hasFrames || recorded != original) result.recorded = builder_.recorded(recorded);
    return builder_.location(result);
  }

  ProfileBuilder& builder_;
  const Profile& part_;
  const Profile& reference_;
  bool sameKernel_;
  Table<ObjectId, ObjectId> objects_;
  bool lostKernelPlaces_ = false;
};

}  // namespace

Profile merge(std::span<const Profile> profiles) {
  if (profiles.empty()) throw Error("there is no profile to merge");
  requireSharedEvents(profiles);
  const Profile& reference = referenceAmong(profiles);
  const auto allSamples = static_cast<double>(samplesIn(profiles));

  ProfileBuilder builder(profiles.front().format);
  Profile& merged = builder.profile();
  merged.machine = reference.machine;
  std::map<std::pair<std::string, int>, EventId> eventsByLabel;
  for (size_t index = 0; index < profiles.size(); ++index) {
    const Profile& profile = profiles[index];
    Table<EventId, EventId> events;
    // Events with equal labels in one profile stay separate.
    std::map<std::string, int> alike;
    for (const Event& event : profile.events) {
      const std::string label = eventLabel(EventName::parse(event.name), event.unit);
      const auto [entry, isNew] = eventsByLabel.try_emplace({label, alike[label]++});
      if (isNew) entry->second = builder.addEvent(event);
      merged.events[entry->second].lacksTimes |= event.lacksTimes;
      events.add(entry->second);
    }
    if (profile.preferredEvent && !merged.preferredEvent)
      merged.preferredEvent = events[*profile.preferredEvent];
    if (merged.dropFrames.empty()) {
      merged.dropFrames = profile.dropFrames;
      merged.keepFrames = profile.keepFrames;
    }
    MergedPart part(builder, profile, reference);
    part.add(events, static_cast<uint32_t>(index));
    if (std::ranges::any_of(profiles, [](const Profile& other) { return other.executions.empty(); }))
      merged.executions.clear();
    merged.duration = std::max(merged.duration, profile.duration);
    merged.elapsed = std::max(merged.elapsed, profile.elapsed);
    merged.summedRuns = std::max(merged.summedRuns, profile.summedRuns);
    merged.isExport = profile.isExport && (index == 0 || merged.isExport);

    for (const auto& [path, stamps] : profile.sources)
      std::ranges::copy(stamps, std::back_inserter(merged.sources[path]));
    for (Problem problem : profile.problems) {
      if (profiles.size() > 1) problem.cause = fmt::format("Profile {}: {}", index + 1, problem.cause);
      if (problem.share && allSamples > 0)
        *problem.share *= static_cast<double>(samplesIn({&profile, 1})) / allSamples;
      merged.problems.push_back(std::move(problem));
    }
    if (part.lostKernelPlaces())
      merged.problems.push_back(
          {Reason::NoKernelImage,
           fmt::format("Profile {} has kernel addresses that cannot be placed in the kernel of profile {}.",
                       index + 1, &reference - profiles.data() + 1),
           "Load it alone to see their lines."});
  }
  return std::move(builder).finish();
}

}  // namespace heatline
