#include "resolver/elf/symbols.h"

#include <algorithm>
#include <tuple>

namespace heatline {

SymbolTable::SymbolTable(Parts parts) : parts_(std::move(parts)) {
  std::vector<Symbol>& symbols = parts_.symbols;
  const auto byAddress = [](const Symbol& a, const Symbol& b) { return a.address < b.address; };
  if (!std::ranges::is_sorted(symbols, byAddress)) std::ranges::sort(symbols, byAddress);

  starts_.reserve(symbols.size());
  reaches_.reserve(symbols.size());
  uint64_t reach = 0;
  for (size_t next = 0; Symbol & symbol : symbols) {
    while (next < symbols.size() && symbols[next].address <= symbol.address) ++next;
    if (!symbol.hasSize && next < symbols.size()) symbol.end = std::min(symbol.end, symbols[next].address);
    starts_.push_back(symbol.address);
    reaches_.push_back(reach = std::max(reach, symbol.end));
  }
}

const Symbol* SymbolTable::at(uint64_t address) const {
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(!symbol.hasSize, ~symbol.address, symbol.name.find_first_not_of('_'), !symbol.isGlobal,
                      symbol.name.size(), symbol.name);
  };
  const Symbol* best = nullptr;
  for (size_t index = std::ranges::upper_bound(starts_, address) - starts_.begin();
       index-- > 0 && reaches_[index] > address;)
    if (const Symbol& symbol = parts_.symbols[index];
        symbol.end > address && (best == nullptr || rank(symbol) < rank(*best)))
      best = &symbol;
  return best;
}

std::span<const Symbol> SymbolTable::startingAt(uint64_t address) const {
  const auto found = std::ranges::equal_range(starts_, address);
  return std::span(parts_.symbols).subspan(found.begin() - starts_.begin(), found.size());
}

const Symbol* SymbolTable::named(std::string_view name) const {
  const auto found = std::ranges::find(parts_.symbols, name, &Symbol::name);
  return found != parts_.symbols.end() ? &*found : nullptr;
}

}  // namespace heatline
