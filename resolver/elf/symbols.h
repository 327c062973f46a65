#pragma once

#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/elf/image.h"
#include "resolver/support/range_index.h"

namespace heatline {

/// A named piece of code.
struct Symbol {
  std::string_view name;
  uint64_t address = 0;
  /// Where a symbol without a size would end at the latest; it also ends at the next symbol.
  uint64_t end = 0;
  bool hasSize = false;
  bool isGlobal = false;
  /// PPC64 ELFv2: how far after `address` the entry lies that local calls reach too.
  uint8_t localEntry = 0;
};

/// Symbols by address.
class SymbolTable {
public:
  /// What a table is made from, with whatever its names point into.
  struct Parts {
    std::vector<Symbol> symbols;
    std::list<std::string> texts;
    std::vector<ImagePointer> images;
  };

  SymbolTable() = default;
  explicit SymbolTable(Parts parts);
  SymbolTable(SymbolTable&&) noexcept = default;

  /// The innermost symbol at `address`; of aliases, the one that people would call it by.
  const Symbol* at(uint64_t address) const;
  const Symbol* named(std::string_view name) const;
  const std::vector<Symbol>& all() const { return parts_.symbols; }

private:
  Parts parts_;
  RangeIndex<uint32_t> index_;
};

}  // namespace heatline
