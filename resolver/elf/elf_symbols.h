#pragma once

#include "resolver/elf/symbols.h"

namespace heatline {

/// A binary's code symbols: its full table if either image has one, otherwise MiniDebugInfo and the dynamic
/// table, and names for its PLT stubs. The two may be the same image.
SymbolTable readElfSymbols(const ImagePointer& runtime, const ImagePointer& debug);

bool isPltSection(const Section& section);

}  // namespace heatline
