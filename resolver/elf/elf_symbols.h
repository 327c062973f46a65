#pragma once

#include "resolver/elf/symbols.h"

namespace heatline {

/// Reads a binary's code symbols from .symtab if either image has one, otherwise from MiniDebugInfo and
/// .dynsym, and adds names for PLT stubs. `runtime` and `debug` may be the same image. `more` are added as
/// they are.
SymbolTable readElfSymbols(const ImagePointer& runtime, const ImagePointer& debug,
                           const std::vector<Symbol>& more = {});

bool isPltSection(const Section& section);

}  // namespace heatline
