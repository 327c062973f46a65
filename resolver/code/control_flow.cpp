#include "resolver/code/control_flow.h"

#include <algorithm>

namespace heatline::code {

ControlFlowGraph::ControlFlowGraph(std::span<const DisassembledInstruction> instructions)
    : instructions_(instructions) {
  split();
  link();
  findDominators();
}

std::optional<size_t> ControlFlowGraph::instructionAt(uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions_, address, {}, &Instruction::address);
  if (found == instructions_.end() || found->address != address) return std::nullopt;
  return found - instructions_.begin();
}

size_t ControlFlowGraph::blockOf(size_t instruction) const {
  return std::ranges::upper_bound(blocks, instruction, {}, &Block::begin) - blocks.begin() - 1;
}

/// The indexes of the routine's instructions that a jump is known to lead to.
std::vector<size_t> ControlFlowGraph::targetsOf(const DisassembledInstruction& jump) const {
  std::vector<size_t> targets;
  const auto add = [&](uint64_t address) {
    if (const auto target = instructionAt(address)) targets.push_back(*target);
  };
  if (jump.target && jump.flow != Instruction::Flow::Call) add(*jump.target);
  std::ranges::for_each(jump.cases, add);
  return targets;
}

void ControlFlowGraph::split() {
  std::vector<bool> starts(instructions_.size() + 1);
  for (size_t index = 0; index < instructions_.size(); ++index) {
    const DisassembledInstruction& instruction = instructions_[index];
    for (const size_t target : targetsOf(instruction)) starts[target] = true;
    if (instruction.flow == Instruction::Flow::Branch || !fallsThrough(instruction.flow))
      starts[index + 1] = true;
  }
  for (size_t index = 0; index < instructions_.size(); ++index) {
    if (index == 0 || starts[index]) blocks.push_back({index});
    blocks.back().end = index + 1;
  }
  blocks.push_back({instructions_.size(), instructions_.size()});
}

void ControlFlowGraph::link() {
  const size_t indirect = blocks.size() - 1;
  for (size_t block = 0; block < indirect; ++block) {
    const DisassembledInstruction& last = instructions_[blocks[block].end - 1];
    for (const size_t target : targetsOf(last)) addEdge(block, blockOf(target));
    if (fallsThrough(last.flow) && block + 1 < indirect) addEdge(block, block + 1);
    if (last.cases.empty() && (last.flow == Instruction::Flow::Switch ||
                               (last.flow == Instruction::Flow::Jump && !last.target && !last.slot)))
      addEdge(block, indirect);
  }
  // Padding before an aligned block never runs.
  for (size_t block = 1; block < indirect; ++block)
    if (const auto code = instructions_.subspan(blocks[block].begin, blocks[block].end - blocks[block].begin);
        blocks[block].predecessors.empty() &&
        std::ranges::count(code, Instruction::Flow::Padding, &Instruction::flow) < std::ssize(code))
      addEdge(indirect, block);
}

}  // namespace heatline::code
