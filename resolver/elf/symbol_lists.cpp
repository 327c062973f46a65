#include "resolver/elf/symbol_lists.h"

#include <map>
#include <optional>

#include "resolver/support/words.h"

namespace heatline {
namespace {

template <class Visit>
void forEachListLine(std::string_view list, Visit visit) {
  text::dropPrefix(list, text::byteOrderMark);
  while (!list.empty()) visit(text::takeLine(list));
}

std::optional<uint64_t> takeHexField(std::string_view& line) {
  std::string_view word = text::takeWord(line);
  text::dropPrefix(word, "0x");
  return text::hexNumber(word);
}

}  // namespace

SymbolTable parseKallsyms(std::string text) {
  // kallsyms has no sizes. This limit keeps the last symbol of a region from covering all that follows it.
  constexpr uint64_t longestFunction = uint64_t{256} << 10;
  constexpr size_t shortLine = 32;
  SymbolTable::Parts parts;
  parts.symbols.reserve(text.size() / shortLine);
  forEachListLine(parts.texts.emplace_back(std::move(text)), [&](std::string_view line) {
    const auto address = takeHexField(line);
    const std::string_view type = text::takeWord(line);
    if (address.value_or(0) == 0 || type.size() != 1 || !text::contains("tTwW", type)) return;
    // Skip the symbols for padding before a function, and ARM's mapping symbols.
    if (line.empty() || line.starts_with("__pfx_") || line.starts_with('$')) return;
    const std::string_view name = text::takeWord(line);
    const bool marksAnEnd = name == "_etext" || name == "_einittext";
    const uint64_t end = marksAnEnd ? *address : *address + std::min(longestFunction, ~*address);
    parts.symbols.push_back({name, *address, end, false, type == "T"});
  });
  return SymbolTable(std::move(parts));
}

SymbolTable parseJitMap(std::string text) {
  SymbolTable::Parts parts;
  std::map<uint64_t, Symbol> byAddress;
  forEachListLine(parts.texts.emplace_back(std::move(text)), [&](std::string_view line) {
    const auto address = takeHexField(line);
    if (const auto size = address ? takeHexField(line) : std::nullopt; size && !line.empty())
      byAddress[*address] = {line, *address, *address + *size, true};
  });
  for (const auto& [address, symbol] : byAddress) parts.symbols.push_back(symbol);
  return SymbolTable(std::move(parts));
}

}  // namespace heatline
