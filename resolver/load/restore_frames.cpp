#include "resolver/load/restore_frames.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <deque>
#include <map>

#include "resolver/dwarf/folding.h"
#include "resolver/load/call_graph.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"

namespace heatline {
namespace {

bool mayHaveFramePointerChains(const Profile& profile) {
  return std::ranges::any_of(profile.events, [](const Event& event) {
    return event.stacks == StackKind::FramePointer || event.stacks == StackKind::Unknown;
  });
}

/// Finds what really lies below each recorded call.
class Restorer {
public:
  Restorer(const Profile& profile, const MappedBinaries& binaries,
           const std::function<std::optional<ElfAddress>(LocationId)>& addressOf, unsigned thread)
      : profile_(profile),
        addressOf_(addressOf),
        thread_(thread),
        code_(binaries),
        graph_(code_, mayHaveFramePointerChains(profile)) {}

  /// Returns the locations that take the place of `inner`, outermost first, or none if it stays as it is.
  std::span<const LocationId> replacementOf(LocationId caller, LocationId inner) {
    const Call& call = callAt(caller);
    const std::optional<CodeAddress> code = call.site ? codeOf(inner) : std::nullopt;
    if (!code) return {};
    const bool isDirect = code->object == call.site->object && call.callee.contains(code->address);
    if (isDirect && !code_.binaryOf(code->object)->mayHaveFoldedCode()) return {};

    const auto [known, isNew] = replacements_.try_emplace(pack(caller, inner));
    std::vector<LocationId>& locations = known.value();
    if (!isNew) return locations;
    static const CallGraph::Gap none{.isClosed = true};
    const CallGraph::Gap& gap = isDirect ? none : graph_.gapBetween(*call.site->target, *code);
    const CallSite* enteredBy = &*call.site;
    for (const CallGraph::HiddenFrame& frame : gap.frames) {
      locations.push_back(restoredAt(frame, enteredBy));
      enteredBy = frame.size() == 1 ? frame.front() : nullptr;
    }
    if (const auto body = gap.isClosed ? foldedBodyAt(*code, enteredBy) : std::nullopt)
      locations.push_back(idOf({code->object, {ElfAddress{code->address}}, body}));
    else if (!locations.empty())
      locations.push_back(inner);
    return locations;
  }

  std::vector<DerivedLocation> derivedLocations() const {
    std::vector<DerivedLocation> locations(derived_.size());
    for (const auto& [location, id] : derived_) locations[indexOf(id) - profile_.locations.size()] = location;
    return locations;
  }

private:
  struct Call {
    std::optional<CallSite> site;
    /// The routine at the target. It is empty for a GOT slot.
    AddressRange callee;
  };
  /// What has been worked out for a location.
  struct Known {
    CodeAddress code{noId<ObjectId>};
    const Call* call = nullptr;
    bool isPlaced = false;
  };

  std::optional<CodeAddress> codeOf(LocationId location) {
    Known& known = known_[location];
    if (!std::exchange(known.isPlaced, true)) {
      const ObjectId object = profile_.locations[location].object;
      const auto address = code_.binaryOf(object) != nullptr ? addressOf_(location) : std::nullopt;
      if (address) known.code = {object, raw(*address)};
    }
    return known.code.object != noId<ObjectId> ? std::optional(known.code) : std::nullopt;
  }

  const Call& callAt(LocationId location) {
    Known& known = known_[location];
    if (known.call != nullptr) return *known.call;
    static const Call none;
    const auto code = codeOf(location);
    const auto site = code ? code_.directCallAt(*code) : std::nullopt;
    if (!site) return *(known.call = &none);
    const auto routine = code_.binaryOf(site->object)->routines().at(site->target->address);
    return *(known.call = &calls_.emplace_back(Call{site, routine ? routine->range : AddressRange()}));
  }

  LocationId restoredAt(const CallGraph::HiddenFrame& frame, const CallSite* enteredBy) {
    const auto [known, isNew] =
        restored_.try_emplace({&frame, enteredBy != nullptr ? enteredBy->instruction.low : 0});
    if (!isNew) return known->second;
    DerivedLocation location{.object = frame.front()->object, .isRestored = true};
    for (const CallSite* site : frame) location.addresses.push_back(ElfAddress{site->instruction.high - 1});
    location.body = foldedBodyAt({location.object, raw(location.addresses.front())}, enteredBy);
    return known->second = idOf(std::move(location));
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
  const std::function<std::optional<ElfAddress>(LocationId)>& addressOf_;
  unsigned thread_;
  CodeBodies code_;
  CallGraph graph_;
  Table<LocationId, Known> known_{profile_.locations.size()};
  std::deque<Call> calls_;
  tsl::robin_map<uint64_t, std::vector<LocationId>, WordHash> replacements_;
  std::map<std::pair<const CallGraph::HiddenFrame*, uint64_t>, LocationId> restored_;
  std::map<ObjectId, dwarf::CallOrigins> origins_;
  /// By the address of the call.
  std::map<CodeAddress, std::optional<BodyId>> foldedBodies_;
  std::map<DerivedLocation, LocationId> derived_;
};

}  // namespace

std::vector<DerivedLocation> restoreFrames(
    Profile& profile, const MappedBinaries& binaries,
    const std::function<std::optional<ElfAddress>(LocationId)>& addressOf, unsigned thread,
    const std::stop_token& stop) {
  Restorer restorer(profile, binaries, addressOf, thread);
  Table<StackId, StackNode> stacks;
  Table<StackId, StackId> renumbered(profile.stacks.size());
  tsl::robin_map<uint64_t, StackId, WordHash> restoredStacks;
  for (const StackId id : profile.stacks.ids()) {
    throwIfStopped(stop);
    StackNode node = profile.stacks[id];
    if (node.caller != noId<StackId>) {
      const std::span<const LocationId> locations =
          restorer.replacementOf(profile.stacks[node.caller].location, node.location);
      node.caller = renumbered[node.caller];
      for (const LocationId& location : locations) {
        node.location = location;
        if (&location == &locations.back()) break;
        const auto [known, isNew] = restoredStacks.try_emplace(pack(node.caller, location));
        node.caller = isNew ? known.value() = stacks.add(node) : known->second;
      }
    }
    renumbered[id] = stacks.add(node);
  }
  profile.stacks = std::move(stacks);
  for (Tally& tally : profile.tallies) {
    tally.stack = renumbered[tally.stack];
    if (tally.waker != noId<StackId>) tally.waker = renumbered[tally.waker];
  }
  return restorer.derivedLocations();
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
