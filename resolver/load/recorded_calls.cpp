#include "resolver/load/recorded_calls.h"

namespace heatline {

void RecordedCalls::addBinary(ObjectId object, const MappedBinary& mapped) {
  if (!code_.addBinary(object, mapped)) forgetDetours();
}

void RecordedCalls::setFramePointerChains(bool arePossible) {
  if (std::exchange(hasFramePointerChains_, arePossible) != arePossible) forgetDetours();
}

void RecordedCalls::forgetDetours() {
  detours_ = {};
  detourIds_.clear();
  byStack_.clear();
  graph_.reset();
}

void RecordedCalls::place(LocationId location, ObjectId object, std::optional<ElfAddress> address) {
  if (indexOf(location) >= known_.size()) known_.resize(indexOf(location) + 1);
  Known& known = known_[indexOf(location)];
  known.isPlaced = true;
  if (address && code_.binaryOf(object) != nullptr) known.code = {object, raw(*address)};
}

const RecordedCalls::Call* RecordedCalls::callAt(LocationId location) {
  Known& known = known_[indexOf(location)];
  if (std::exchange(known.isDecoded, true) || known.code.object == noId<ObjectId>) return known.call;
  const auto site = code_.directCallAt(known.code);
  if (!site) return nullptr;
  const auto routine = code_.binaryOf(site->object)->routines().at(site->target->address);
  return known.call = &calls_.emplace_back(Call{*site, routine ? routine->range : AddressRange()});
}

void RecordedCalls::examine(StackId stack, LocationId caller, LocationId inner) {
  if (!isPlaced(caller) || !isPlaced(inner)) return;
  if (indexOf(stack) >= byStack_.size()) byStack_.resize(indexOf(stack) + 1, unexamined);
  byStack_[indexOf(stack)] = detourBetween(caller, inner);
}

RecordedCalls::DetourId RecordedCalls::detourBetween(LocationId caller, LocationId inner) {
  const Call* call = callAt(caller);
  const CodeAddress& code = known_[indexOf(inner)].code;
  if (call == nullptr || code.object == noId<ObjectId>) return noId<DetourId>;
  const bool isDirect = code.object == call->site.object && call->callee.contains(code.address);
  if (isDirect && !code_.binaryOf(code.object)->mayHaveFoldedCode()) return noId<DetourId>;

  const auto [known, isNew] = detourIds_.try_emplace(pack(caller, inner), noId<DetourId>);
  if (!isNew) return known->second;
  static const CallGraph::Gap none{.isClosed = true};
  if (!graph_) graph_.emplace(code_, hasFramePointerChains_);
  const CallGraph::Gap& gap = isDirect ? none : graph_->gapBetween(*call->site.target, code);
  return known.value() = detours_.add({&call->site, &gap, inner});
}

}  // namespace heatline
