#include "resolver/heat/stack_tree.h"

#include <numeric>

namespace heatline {

StackTree::StackTree(const Table<StackId, StackNode>& stacks, size_t locationCount)
    : nodes(stacks.size()), nodeOf(stacks.size()), byLocation_(nodes.size()), ends_(locationCount + 2) {
  // A caller has a smaller id than its callees, so sizes flow up in one pass and places down in another.
  Table<StackId, uint32_t> size(stacks.size(), 1);
  for (auto index = static_cast<uint32_t>(stacks.size()); index-- > 0;)
    if (const StackId caller = stacks[StackId{index}].caller; caller != noId<StackId>)
      size[caller] += size[StackId{index}];

  Table<StackId, uint32_t> nextFree(stacks.size());
  uint32_t nextRoot = 0;
  for (const StackId id : stacks.ids()) {
    const auto [caller, location] = stacks[id];
    const bool isRoot = caller == noId<StackId>;
    uint32_t& free = isRoot ? nextRoot : nextFree[caller];
    const uint32_t node = nodeOf[id] = free;
    free += size[id];
    nextFree[id] = node + 1;
    nodes[node] = {location, isRoot ? none : nodeOf[caller], free};
  }

  for (const Node& node : nodes) ++ends_[indexOf(node.location) + 2];
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  for (uint32_t node = 0; node < nodes.size(); ++node)
    byLocation_[ends_[indexOf(nodes[node].location) + 1]++] = node;
}

}  // namespace heatline
