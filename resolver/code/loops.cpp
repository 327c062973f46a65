#include "resolver/code/loops.h"

#include <algorithm>
#include <utility>

namespace heatline::code {
namespace {

constexpr size_t noBlock = SIZE_MAX;

/// The basic blocks of a function. The last block is empty, and stands for the unknown targets of indirect
/// jumps.
class ControlFlowGraph {
public:
  struct Block {
    size_t begin = 0, end = 0;
    std::vector<size_t> successors, predecessors;
    /// Its number in a postorder from the entry, and its immediate dominator. An unreachable block has
    /// neither.
    size_t postorder = noBlock, dominator = noBlock;
  };

  explicit ControlFlowGraph(std::span<const DisassembledInstruction> instructions)
      : instructions_(instructions) {
    split();
    link();
    findDominators();
  }

  std::vector<Block> blocks;

  bool dominates(size_t outer, size_t inner) const {
    if (blocks[inner].postorder == noBlock || blocks[outer].postorder == noBlock) return false;
    while (blocks[inner].postorder < blocks[outer].postorder) inner = blocks[inner].dominator;
    return inner == outer;
  }

private:
  using Flow = Instruction::Flow;

  static bool fallsThrough(Flow flow) {
    return flow == Flow::Next || flow == Flow::Call || flow == Flow::Branch || flow == Flow::Padding;
  }

  /// The indexes of the function's instructions that a jump is known to lead to.
  std::vector<size_t> targetsOf(const DisassembledInstruction& jump) const {
    std::vector<size_t> targets;
    const auto add = [&](uint64_t address) {
      const auto found = std::ranges::lower_bound(instructions_, address, {}, &Instruction::address);
      if (found != instructions_.end() && found->address == address)
        targets.push_back(found - instructions_.begin());
    };
    if (jump.target && jump.flow != Flow::Call) add(*jump.target);
    std::ranges::for_each(jump.cases, add);
    return targets;
  }

  void split() {
    std::vector<bool> starts(instructions_.size() + 1);
    for (size_t index = 0; index < instructions_.size(); ++index) {
      const DisassembledInstruction& instruction = instructions_[index];
      for (const size_t target : targetsOf(instruction)) starts[target] = true;
      if (instruction.flow == Flow::Branch || !fallsThrough(instruction.flow)) starts[index + 1] = true;
    }
    for (size_t index = 0; index < instructions_.size(); ++index) {
      if (index == 0 || starts[index]) blocks.push_back({index});
      blocks.back().end = index + 1;
    }
    blocks.push_back({instructions_.size(), instructions_.size()});
  }

  void link() {
    const size_t indirect = blocks.size() - 1;
    const auto addEdge = [&](size_t from, size_t to) {
      blocks[from].successors.push_back(to);
      blocks[to].predecessors.push_back(from);
    };
    for (size_t block = 0; block < indirect; ++block) {
      const DisassembledInstruction& last = instructions_[blocks[block].end - 1];
      for (const size_t target : targetsOf(last))
        addEdge(block, std::ranges::lower_bound(blocks, target, {}, &Block::begin) - blocks.begin());
      if (fallsThrough(last.flow) && block + 1 < indirect) addEdge(block, block + 1);
      if (last.cases.empty() &&
          (last.flow == Flow::Switch || (last.flow == Flow::Jump && !last.target && !last.slot)))
        addEdge(block, indirect);
    }
    // Padding before an aligned block never runs.
    for (size_t block = 1; block < indirect; ++block)
      if (const auto code =
              instructions_.subspan(blocks[block].begin, blocks[block].end - blocks[block].begin);
          blocks[block].predecessors.empty() &&
          std::ranges::count(code, Flow::Padding, &Instruction::flow) < std::ssize(code))
        addEdge(indirect, block);
  }

  std::vector<size_t> numberInPostorder() {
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
  void findDominators() {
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

  size_t commonDominator(size_t one, size_t other) const {
    while (one != other) {
      size_t& lower = blocks[one].postorder < blocks[other].postorder ? one : other;
      lower = blocks[lower].dominator;
    }
    return one;
  }

  std::span<const DisassembledInstruction> instructions_;
};

}  // namespace

std::vector<NaturalLoop> naturalLoopsOf(std::span<const DisassembledInstruction> instructions) {
  if (instructions.empty()) return {};
  const ControlFlowGraph graph(instructions);
  const auto& blocks = graph.blocks;
  std::vector<NaturalLoop> loops;
  // By block: the header of the last loop that was found to hold it.
  std::vector<size_t> holder(blocks.size(), noBlock);
  for (size_t header = 0; header + 1 < blocks.size(); ++header) {
    std::vector<size_t> open, body{header};
    std::ranges::copy_if(blocks[header].predecessors, std::back_inserter(open),
                         [&](size_t latch) { return graph.dominates(header, latch); });
    if (open.empty()) continue;
    holder[header] = header;
    while (!open.empty()) {
      const size_t block = open.back();
      open.pop_back();
      if (blocks[block].postorder == noBlock || std::exchange(holder[block], header) == header) continue;
      body.push_back(block);
      open.insert(open.end(), blocks[block].predecessors.begin(), blocks[block].predecessors.end());
    }

    std::ranges::sort(body);
    NaturalLoop& loop = loops.emplace_back(NaturalLoop{blocks[header].begin});
    for (const size_t block : body) {
      const ControlFlowGraph::Block& code = blocks[block];
      for (size_t index = code.begin; index < code.end; ++index) loop.instructions.push_back(index);
      if (code.begin < code.end && instructions[code.end - 1].flow == Instruction::Flow::Branch &&
          std::ranges::any_of(code.successors, [&](size_t next) { return holder[next] != header; }))
        loop.exits.push_back(code.end - 1);
    }
  }
  std::ranges::stable_sort(loops, std::greater(),
                           [](const NaturalLoop& loop) { return loop.instructions.size(); });
  return loops;
}

}  // namespace heatline::code
