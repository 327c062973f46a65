#pragma once

#include <span>
#include <vector>

#include "resolver/code/disassembly.h"
#include "resolver/support/flow_graph.h"

namespace heatline::code {

/// The basic blocks of a routine that is entered at its first instruction. The last block is empty, and
/// stands for the unknown targets of indirect jumps: each block that nothing else leads to.
class ControlFlowGraph : public FlowGraph {
public:
  /// The instructions must outlive the graph.
  explicit ControlFlowGraph(std::span<const DisassembledInstruction> instructions);

  std::span<const DisassembledInstruction> instructions() const { return instructions_; }
  std::optional<size_t> instructionAt(uint64_t address) const;
  size_t blockOf(size_t instruction) const;

private:
  std::vector<size_t> targetsOf(const DisassembledInstruction& jump) const;
  void split();
  void link();

  std::span<const DisassembledInstruction> instructions_;
};

/// Whether the next instruction may run after one with this flow.
inline bool fallsThrough(Instruction::Flow flow) {
  using enum Instruction::Flow;
  return flow == Next || flow == Call || flow == Branch || flow == Padding;
}

}  // namespace heatline::code
