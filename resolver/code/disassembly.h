#pragma once

#include <string>
#include <vector>

#include "resolver/code/instruction.h"
#include "resolver/core/assembly_syntax.h"
#include "resolver/support/range_index.h"

namespace heatline::code {

struct DisassembledInstruction : Instruction {
  std::string text;
  /// On x86-64, the width of the vectors that it computes with. It is 0 for scalar code.
  uint16_t vectorBits = 0;
  /// Whether it only loads or stores.
  bool isMove = false;
  /// Where the jump of a switch statement may go in its routine, if its table could be read.
  std::vector<uint64_t> cases;
};

/// Bytes that are no instruction become a Flow::Trap with the text "(bad)". The flow of other instructions is
/// known only where canDecode() is true. Throws Error if there is no disassembler for the image.
/// Without a `syntax` the instructions get no text, and canDecode() must be true.
std::vector<DisassembledInstruction> disassemble(const ElfImage& image, const AddressRange& range,
                                                 std::optional<AssemblySyntax> syntax);

}  // namespace heatline::code
