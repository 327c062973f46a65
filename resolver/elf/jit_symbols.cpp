#include "resolver/elf/jit_symbols.h"

#include <map>
#include <optional>

#include "resolver/support/words.h"

namespace heatline {

SymbolTable parseJitMap(std::string text) {
  SymbolTable::Parts parts;
  std::map<uint64_t, Symbol> byAddress;
  std::string_view rest = parts.texts.emplace_back(std::move(text));
  text::dropPrefix(rest, text::byteOrderMark);
  while (!rest.empty()) {
    std::string_view line = text::takeLine(rest);
    const auto address = text::takeHexWord(line);
    if (const auto size = address ? text::takeHexWord(line) : std::nullopt; size && !line.empty())
      byAddress[*address] = {line, *address, *address + *size, true};
  }
  for (const auto& [address, symbol] : byAddress) parts.symbols.push_back(symbol);
  return SymbolTable(std::move(parts));
}

}  // namespace heatline
