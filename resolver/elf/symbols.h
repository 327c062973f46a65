#pragma once

#include <list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/elf/image.h"
#include "resolver/support/address_buckets.h"

namespace heatline {

struct Symbol {
  std::string_view name;
  uint64_t address = 0;
  /// For a symbol without a size, this is an upper bound, which SymbolTable lowers to the next symbol.
  uint64_t end = 0;
  bool hasSize = false;
  bool isGlobal = false;
  /// The offset of the local entry point from `address` on PPC64 ELFv2. All calls pass through that point.
  uint8_t localEntry = 0;
  /// SymbolTable sets how far the earlier symbols go on past `address`, or the type's maximum if that is
  /// more.
  uint32_t overlap = 0;
};

/// Of two symbols that cover an address, the inner one is preferred, and then the name that programmers use.
bool isPreferred(const Symbol& one, const Symbol& other);

class SymbolTable {
public:
  /// The symbols, together with the strings and images that own the memory of their names.
  struct Parts {
    std::vector<Symbol> symbols;
    std::list<std::string> texts;
    std::vector<ImagePointer> images;
  };

  SymbolTable() = default;
  explicit SymbolTable(Parts parts);
  SymbolTable(SymbolTable&&) noexcept = default;

  /// Returns the preferred symbol among those that cover `address`.
  const Symbol* at(uint64_t address) const;
  /// Returns all names of the code that starts at `address`.
  std::span<const Symbol> startingAt(uint64_t address) const;
  const Symbol* named(std::string_view name) const;
  const std::vector<Symbol>& all() const { return parts_.symbols; }

private:
  Parts parts_;
  AddressBuckets<Symbol, &Symbol::address> buckets_;
};

}  // namespace heatline
