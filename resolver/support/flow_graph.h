#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace heatline {

/// A directed graph that is entered at its first block, with its dominator tree.
class FlowGraph {
public:
  static constexpr size_t noBlock = SIZE_MAX;

  struct Block {
    /// The indexes of what it holds, such as instructions.
    size_t begin = 0, end = 0;
    std::vector<size_t> successors, predecessors;
    /// Its number in a postorder from the entry, and its immediate dominator. An unreachable block has
    /// neither.
    size_t postorder = noBlock, dominator = noBlock;
  };
  std::vector<Block> blocks;

  void addEdge(size_t from, size_t to);
  /// Call this once, after the last edge.
  void findDominators();
  bool dominates(size_t outer, size_t inner) const;
  /// Both blocks must be reachable.
  size_t commonDominator(size_t one, size_t other) const;

private:
  std::vector<size_t> numberInPostorder();
};

}  // namespace heatline
