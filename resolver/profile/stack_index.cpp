#include "resolver/profile/stack_index.h"

#include "resolver/support/hash.h"
#include "resolver/support/prefetch.h"

namespace heatline {
namespace {

size_t hashOfNode(const StackNode& node) { return hashWords(pack(node.caller, node.location)); }

/// It is the first node if there is no caller.
StackId nodeAfter(StackId caller) { return StackId{indexOf(caller) + 1}; }

StackNode nextNodeOf(const StackIndex::Descent& descent) { return {descent.reached, descent.frames.back()}; }

/// Takes the descent to `id` if that is its next node.
bool advance(StackIndex::Descent& descent, StackId id, const Table<StackId, StackNode>& stacks) {
  if (descent.frames.empty() || indexOf(id) >= stacks.size() || stacks[id] != nextNodeOf(descent))
    return false;
  descent = {descent.frames.first(descent.frames.size() - 1), id};
  return true;
}

}  // namespace

StackId StackIndex::intern(const StackNode& node) {
  const StackId next = nodeAfter(node.caller), fresh{static_cast<uint32_t>(stacks_.size())};
  if (next != fresh && stacks_[next] == node) return next;
  const auto isNode = [&](uint32_t row) { return stacks_[StackId{row}] == node; };
  const StackId id = next == fresh ? fresh : StackId{index_.intern(hashOfNode(node), indexOf(fresh), isNode)};
  return id == fresh ? stacks_.add(node) : id;
}

bool StackIndex::startStep(Step& step) const {
  while (advance(*step.descent, nodeAfter(step.descent->reached), stacks_)) continue;
  if (step.descent->frames.empty()) return false;
  index_.prefetch(step.hash = hashOfNode(nextNodeOf(*step.descent)));
  return true;
}

void StackIndex::descend(std::span<Descent> descents) {
  for (Descent& descent : descents)
    if (Step step{&descent}; startStep(step)) steps_.push_back(step);
  while (!steps_.empty()) {
    for (Step& step : steps_) {
      step.candidate = index_.candidate(step.hash);
      if (step.candidate != RowIndex::none) prefetch(&stacks_[StackId{step.candidate}]);
    }
    size_t left = 0;
    for (Step& step : steps_)
      if (advance(*step.descent, StackId{step.candidate}, stacks_) && startStep(step)) steps_[left++] = step;
    steps_.resize(left);
  }
}

}  // namespace heatline
