#include "resolver/code/frame_pointer.h"

#include <algorithm>
#include <span>
#include <vector>

#include "resolver/code/x86.h"

namespace heatline::code {
namespace {

/// A conditional move may leave the register alone, so it does not count.
bool writesFramePointer(const X86Instruction& instruction) {
  return std::ranges::any_of(std::span(instruction.operands).first(instruction.operand_count),
                             [](const ZydisDecodedOperand& operand) {
                               return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                                      (operand.actions & ZYDIS_OPERAND_ACTION_WRITE) != 0 &&
                                      ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64,
                                                                       operand.reg.value) ==
                                          ZYDIS_REGISTER_RBP;
                             });
}

}  // namespace

std::optional<std::set<uint64_t>> callsBeforeFramePointerIsWritten(const ElfImage& image,
                                                                   const AddressRange& function) {
  using Flow = Instruction::Flow;
  std::set<uint64_t> seen, calls;
  for (std::vector<uint64_t> open{function.low}; !open.empty();) {
    const uint64_t address = open.back();
    open.pop_back();
    if (!function.contains(address) || !seen.insert(address).second) continue;
    const std::optional<Instruction> instruction = instructionAt(image, address);
    const std::optional<X86Instruction> decoded = decodeX86(codeFrom(image, address));
    if (!instruction || !decoded) return std::nullopt;
    const Flow flow = instruction->flow;
    if (flow == Flow::Switch || (flow == Flow::Jump && !instruction->target && !instruction->slot))
      return std::nullopt;
    if (flow == Flow::Call) calls.insert(address);
    if ((flow == Flow::Jump || flow == Flow::Branch) && instruction->target)
      open.push_back(*instruction->target);
    if (flow != Flow::Jump && flow != Flow::Return && flow != Flow::Trap && !writesFramePointer(*decoded))
      open.push_back(instruction->end);
  }
  return calls;
}

}  // namespace heatline::code
