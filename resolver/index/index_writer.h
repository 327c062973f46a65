#pragma once

#include "resolver/elf/symbols.h"
#include "resolver/index/binary_index.h"

namespace heatline {

struct IndexedBinary {
  const dwarf::DebugInfo* info;
  const ElfImage& runtime;
  const SymbolTable& symbols;
};

/// Asks the binary for every answer that an index gives, and writes them down in at most `sizeLimit` bytes.
/// It runs `tasks` and waits for them. Throws Error if the file cannot be written.
///
/// DWARF that is null, damaged or split gets a file that only says so: its answers may change without it
/// changing.
void writeIndex(const IndexPlace& place, const IndexedBinary& binary, uint64_t sizeLimit, Tasks& tasks);

}  // namespace heatline
