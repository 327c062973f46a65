#include "resolver/load/restore_frames.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>

#include "resolver/dwarf/folding.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"

namespace heatline {
namespace {

bool mayHaveFramePointerChains(const Profile& profile) {
  return std::ranges::any_of(profile.events, [](const Event& event) {
    return event.stacks == StackKind::FramePointer || event.stacks == StackKind::Unknown;
  });
}

/// Turns the detours of recorded calls into locations.
class Restorer {
public:
  Restorer(const Profile& profile, const RecordedCalls& calls, unsigned thread)
      : profile_(profile), calls_(calls), code_(calls.code()), thread_(thread) {}

  /// `stack` must have been examined.
  void restore(StackId stack) {
    const RecordedCalls::DetourId detour = calls_.detourOf(stack);
    if (detour == noId<RecordedCalls::DetourId>) return;
    auto& [first, count] = parts_[detour];
    if (first == UINT32_MAX) {
      first = static_cast<uint32_t>(locations_.size());
      addLocations(calls_.detours()[detour]);
      count = static_cast<uint32_t>(locations_.size()) - first;
    }
    if (count > 0) replacements_.push_back({stack, first, count});
  }

  Restoration finish() && {
    std::vector<DerivedLocation> derived(derived_.size());
    for (const auto& [location, id] : derived_) derived[indexOf(id) - profile_.locations.size()] = location;
    return {std::move(derived), std::move(replacements_), std::move(locations_)};
  }

private:
  void addLocations(const RecordedCalls::Detour& detour) {
    const CallSite* enteredBy = detour.call;
    for (const CallGraph::HiddenFrame& frame : detour.gap->frames) {
      locations_.push_back(restoredAt(frame, enteredBy));
      enteredBy = frame.size() == 1 ? frame.front() : nullptr;
    }
    const CodeAddress& code = calls_.codeOf(detour.inner);
    if (const auto body = detour.gap->isClosed ? foldedBodyAt(code, enteredBy) : std::nullopt)
      locations_.push_back(idOf({code.object, {ElfAddress{code.address}}, body}));
    else if (!detour.gap->frames.empty())
      locations_.push_back(detour.inner);
  }

  LocationId restoredAt(const CallGraph::HiddenFrame& frame, const CallSite* enteredBy) {
    const auto [known, isNew] =
        restored_.try_emplace({&frame, enteredBy != nullptr ? enteredBy->instruction.low : 0});
    if (!isNew) return known->second;
    DerivedLocation location{.object = frame.front()->object, .isRestored = true};
    for (const CallSite* site : frame) location.addresses.push_back(ElfAddress{site->instruction.high - 1});
    location.body = foldedBodyAt({location.object, raw(location.addresses.front())}, enteredBy);
    return known.value() = idOf(std::move(location));
  }

  /// `call` is how the function at `code` was entered, or null.
  std::optional<BodyId> foldedBodyAt(const CodeAddress& code, const CallSite* call) {
    if (!code_.binaryOf(code.object)->mayHaveFoldedCode() || call == nullptr || call->object != code.object)
      return std::nullopt;
    const Binary& binary = *code_.binaryOf(code.object);
    const uint64_t entry = binary.routines().at(code.address).value_or(code::Routine()).range.low;
    if (call->target != CodeAddress{code.object, entry} || binary.symbols().startingAt(entry).size() < 2 ||
        binary.dwarf() == nullptr)
      return std::nullopt;
    const auto [known, isNew] = foldedBodies_.try_emplace({call->object, call->instruction.low});
    if (isNew)
      known->second = origins_.try_emplace(code.object, *binary.dwarf(), thread_)
                          .first->second.otherFunctionAt(ElfAddress{entry}, call->instruction);
    return known->second;
  }

  LocationId idOf(DerivedLocation location) {
    const LocationId next{static_cast<uint32_t>(profile_.locations.size() + derived_.size())};
    return derived_.try_emplace(std::move(location), next).first->second;
  }

  const Profile& profile_;
  const RecordedCalls& calls_;
  const CodeBodies& code_;
  unsigned thread_;
  std::vector<Restoration::Replacement> replacements_;
  std::vector<LocationId> locations_;
  /// Where each detour's locations start, and how many they are.
  Table<RecordedCalls::DetourId, std::pair<uint32_t, uint32_t>> parts_{calls_.detours().size(),
                                                                       {UINT32_MAX, 0}};
  tsl::robin_map<std::pair<const void*, uint64_t>, LocationId, WordHash> restored_;
  std::map<ObjectId, dwarf::CallOrigins> origins_;
  /// By the address of the call.
  std::map<CodeAddress, std::optional<BodyId>> foldedBodies_;
  std::map<DerivedLocation, LocationId> derived_;
};

}  // namespace

Restoration findRestoration(const Profile& profile, RecordedCalls& calls,
                            const std::function<std::optional<ElfAddress>(LocationId)>& addressOf,
                            unsigned thread, const std::stop_token& stop) {
  if (std::ranges::all_of(profile.stacks, [](const StackNode& node) { return node.caller == noId<StackId>; }))
    return {};
  calls.setFramePointerChains(mayHaveFramePointerChains(profile));
  for (const LocationId id : profile.locations.ids())
    if (const ObjectId object = profile.locations[id].object; !calls.isPlaced(id))
      calls.place(id, object, calls.code().binaryOf(object) != nullptr ? addressOf(id) : std::nullopt);

  for (const StackId id : profile.stacks.ids())
    if (const auto [caller, location] = profile.stacks[id];
        caller != noId<StackId> && !calls.isExamined(id)) {
      throwIfStopped(stop);
      calls.examine(id, profile.stacks[caller].location, location);
    }

  Restorer restorer(profile, calls, thread);
  for (const StackId id : profile.stacks.ids()) {
    throwIfStopped(stop);
    if (calls.isExamined(id)) restorer.restore(id);
  }
  return std::move(restorer).finish();
}

void restoreStacks(Profile& profile, const Restoration& restoration, const std::stop_token& stop) {
  if (restoration.replacements.empty()) return;
  Table<StackId, StackNode> stacks;
  stacks.reserve(profile.stacks.size() + profile.stacks.size() / 4);
  Table<StackId, StackId> renumbered(profile.stacks.size());
  tsl::robin_map<uint64_t, StackId, WordHash> restoredStacks;
  auto replacement = restoration.replacements.begin();
  for (const StackId id : profile.stacks.ids()) {
    throwIfStopped(stop);
    StackNode node = profile.stacks[id];
    if (node.caller != noId<StackId>) node.caller = renumbered[node.caller];
    if (replacement != restoration.replacements.end() && replacement->stack == id) {
      const auto locations = std::span(restoration.locations).subspan(replacement->first, replacement->count);
      for (const LocationId location : locations.first(locations.size() - 1)) {
        const auto [known, isNew] = restoredStacks.try_emplace(pack(node.caller, location));
        node.caller = isNew ? known.value() = stacks.add({node.caller, location}) : known->second;
      }
      node.location = locations.back();
      ++replacement;
    }
    renumbered[id] = stacks.add(node);
  }
  profile.stacks = std::move(stacks);
  for (Tally& tally : profile.tallies) {
    tally.stack = renumbered[tally.stack];
    if (tally.waker != noId<StackId>) tally.waker = renumbered[tally.waker];
  }
}

Resolution resolveDerived(const DerivedLocation& location, const Binary& binary, unsigned thread) {
  const auto resolve = [&](ElfAddress address) {
    return location.body ? binary.resolveFolded(address, *location.body, thread)
                         : binary.resolve(address, thread);
  };
  Resolution shared = resolve(location.addresses.front());
  std::vector<CompiledFrame>& frames = shared.frames;
  for (const ElfAddress address : std::span(location.addresses).subspan(1)) {
    shared.address.reset();
    if (frames.empty() || (frames.size() == 1 && frames.front().line == 0)) break;
    const std::vector<CompiledFrame> other = resolve(address).frames;
    auto [own, others] =
        std::mismatch(frames.rbegin(), frames.rend(), other.rbegin(), other.rend(),
                      [](const CompiledFrame& a, const CompiledFrame& b) {
                        return a.function == b.function && a.file == b.file && a.line == b.line;
                      });
    if (own == frames.rend()) continue;
    // The first frame that differs keeps its function if only its line does.
    if (own == frames.rbegin() || (others != other.rend() && own->function == others->function)) {
      *own = {own->function};
      ++own;
    }
    frames.erase(frames.begin(), own.base());
  }
  if (!frames.empty() && frames.front().line == 0 && !shared.reason) shared.reason = Reason::NoLine;
  return shared;
}

}  // namespace heatline
