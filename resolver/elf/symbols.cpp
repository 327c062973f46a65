#include "resolver/elf/symbols.h"

#include <algorithm>
#include <tuple>

namespace heatline {

SymbolTable::SymbolTable(Parts parts) : parts_(std::move(parts)) {
  std::vector<Symbol>& symbols = parts_.symbols;
  const auto byAddress = [](const Symbol& a, const Symbol& b) { return a.address < b.address; };
  if (!std::ranges::is_sorted(symbols, byAddress)) std::ranges::sort(symbols, byAddress);

  std::vector<RangeIndex<uint32_t>::Entry> entries;
  entries.reserve(symbols.size());
  for (uint32_t index = 0, next = 0; index < symbols.size(); ++index) {
    Symbol& symbol = symbols[index];
    while (next < symbols.size() && symbols[next].address <= symbol.address) ++next;
    if (!symbol.hasSize && next < symbols.size()) symbol.end = std::min(symbol.end, symbols[next].address);
    entries.push_back({{symbol.address, symbol.end}, index});
  }
  index_ = RangeIndex<uint32_t>(std::move(entries));
}

const Symbol* SymbolTable::at(uint64_t address) const {
  const auto rank = [&](uint32_t index) {
    const Symbol& symbol = parts_.symbols[index];
    return std::tuple(!symbol.hasSize, ~symbol.address, symbol.name.find_first_not_of('_'), !symbol.isGlobal,
                      symbol.name.size(), symbol.name);
  };
  const uint32_t* best = index_.firstAt(address, [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
  return best != nullptr ? &parts_.symbols[*best] : nullptr;
}

std::span<const Symbol> SymbolTable::startingAt(uint64_t address) const {
  return std::ranges::equal_range(parts_.symbols, address, {}, &Symbol::address);
}

const Symbol* SymbolTable::named(std::string_view name) const {
  const auto found = std::ranges::find(parts_.symbols, name, &Symbol::name);
  return found != parts_.symbols.end() ? &*found : nullptr;
}

}  // namespace heatline
