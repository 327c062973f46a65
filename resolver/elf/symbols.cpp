#include "resolver/elf/symbols.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace heatline {

bool isPreferred(const Symbol& one, const Symbol& other) {
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(!symbol.hasSize, ~symbol.address, symbol.name.find_first_not_of('_'), !symbol.isGlobal,
                      symbol.name.size(), symbol.name);
  };
  return rank(one) < rank(other);
}

SymbolTable::SymbolTable(Parts parts) : parts_(std::move(parts)) {
  std::vector<Symbol>& symbols = parts_.symbols;
  const auto byAddress = [](const Symbol& a, const Symbol& b) { return a.address < b.address; };
  if (!std::ranges::is_sorted(symbols, byAddress)) std::ranges::sort(symbols, byAddress);

  uint64_t reach = 0;
  for (size_t next = 0; Symbol & symbol : symbols) {
    while (next < symbols.size() && symbols[next].address <= symbol.address) ++next;
    if (!symbol.hasSize && next < symbols.size()) symbol.end = std::min(symbol.end, symbols[next].address);
    symbol.overlap = std::min<uint64_t>(reach - std::min(reach, symbol.address), UINT32_MAX);
    reach = std::max(reach, symbol.end);
  }
  buckets_ = decltype(buckets_)(symbols);
}

const Symbol* SymbolTable::at(uint64_t address) const {
  const Symbol* best = nullptr;
  for (const Symbol& symbol : buckets_.upTo(address) | std::views::reverse) {
    if (symbol.end > address && (best == nullptr || isPreferred(symbol, *best))) best = &symbol;
    if (symbol.overlap != UINT32_MAX && address - symbol.address >= symbol.overlap) break;
  }
  return best;
}

std::span<const Symbol> SymbolTable::startingAt(uint64_t address) const {
  const std::span<const Symbol> upTo = buckets_.upTo(address);
  return {upTo.begin() + std::ssize(address > 0 ? buckets_.upTo(address - 1) : upTo.first(0)), upTo.end()};
}

const Symbol* SymbolTable::named(std::string_view name) const {
  const auto found = std::ranges::find(parts_.symbols, name, &Symbol::name);
  return found != parts_.symbols.end() ? &*found : nullptr;
}

}  // namespace heatline
