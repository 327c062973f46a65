#include "resolver/support/flow_graph.h"

#include <utility>

namespace heatline {

void FlowGraph::addEdge(size_t from, size_t to) {
  blocks[from].successors.push_back(to);
  blocks[to].predecessors.push_back(from);
}

bool FlowGraph::dominates(size_t outer, size_t inner) const {
  if (blocks[inner].postorder == noBlock || blocks[outer].postorder == noBlock) return false;
  while (blocks[inner].postorder < blocks[outer].postorder) inner = blocks[inner].dominator;
  return inner == outer;
}

std::vector<size_t> FlowGraph::numberInPostorder() {
  std::vector<size_t> order, visitedEdges(blocks.size());
  std::vector<bool> isSeen(blocks.size());
  isSeen[0] = true;
  for (std::vector<size_t> path{0}; !path.empty();) {
    const size_t block = path.back();
    if (visitedEdges[block] == blocks[block].successors.size()) {
      blocks[block].postorder = order.size();
      order.push_back(block);
      path.pop_back();
    } else if (const size_t next = blocks[block].successors[visitedEdges[block]++]; !isSeen[next]) {
      isSeen[next] = true;
      path.push_back(next);
    }
  }
  return order;
}

/// This is the iterative algorithm of Cooper, Harvey and Kennedy.
void FlowGraph::findDominators() {
  const std::vector<size_t> order = numberInPostorder();
  blocks[0].dominator = 0;
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (auto block = order.rbegin() + 1; block != order.rend(); ++block) {
      size_t common = noBlock;
      for (const size_t before : blocks[*block].predecessors)
        if (blocks[before].dominator != noBlock)
          common = common == noBlock ? before : commonDominator(common, before);
      if (std::exchange(blocks[*block].dominator, common) != common) hasChanged = true;
    }
}

size_t FlowGraph::commonDominator(size_t one, size_t other) const {
  while (one != other) {
    size_t& lower = blocks[one].postorder < blocks[other].postorder ? one : other;
    lower = blocks[lower].dominator;
  }
  return one;
}

}  // namespace heatline
