#include "resolver/code/loops.h"

#include <algorithm>
#include <utility>

namespace heatline::code {

std::vector<NaturalLoop> naturalLoopsOf(const ControlFlowGraph& graph) {
  const std::span<const DisassembledInstruction> instructions = graph.instructions();
  const auto& blocks = graph.blocks;
  std::vector<NaturalLoop> loops;
  // By block: the header of the last loop that was found to hold it.
  std::vector<size_t> holder(blocks.size(), ControlFlowGraph::noBlock);
  for (size_t header = 0; header + 1 < blocks.size(); ++header) {
    std::vector<size_t> open, body{header};
    std::ranges::copy_if(blocks[header].predecessors, std::back_inserter(open),
                         [&](size_t latch) { return graph.dominates(header, latch); });
    if (open.empty()) continue;
    holder[header] = header;
    while (!open.empty()) {
      const size_t block = open.back();
      open.pop_back();
      if (blocks[block].postorder == ControlFlowGraph::noBlock ||
          std::exchange(holder[block], header) == header)
        continue;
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
