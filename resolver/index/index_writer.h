#pragma once

#include "resolver/core/index_room.h"
#include "resolver/elf/symbols.h"
#include "resolver/index/binary_index.h"

namespace heatline {

struct IndexedBinary {
  const dwarf::DebugInfo& info;
  const ElfImage& runtime;
  const SymbolTable& symbols;
  std::function<bool()> isIntact;
};

inline bool isIndexable(const dwarf::DebugInfo& info) {
  return info.damage().empty() && !info.hasSplitUnits();
}

/// Asks the binary for every answer that an index gives, and writes them down. It runs `tasks` and waits for
/// them. Throws Error if the file cannot be written.
///
/// Split or damaged DWARF gets no index, since its answers may change without it changing.
IndexOutcome writeIndex(const IndexPlace& place, const IndexedBinary& binary, const IndexRoom& room,
                        Tasks& tasks);

}  // namespace heatline
