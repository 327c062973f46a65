#pragma once

#include <span>

#include "resolver/code/disassembly.h"

namespace heatline::code {

/// Fills in the `cases` of the switch statements in one routine of x86-64 code.
void readJumpTables(const ElfImage& image, std::span<DisassembledInstruction> instructions);

}  // namespace heatline::code
