#include "resolver/elf/symbol_lists.h"

#include <charconv>
#include <map>
#include <optional>

namespace heatline {
namespace {

/// Calls `visit` with each line, which is free of a byte order mark and of blanks at either end.
template <class Visit>
void forEachListLine(std::string_view text, Visit visit) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (!line.empty() && static_cast<uint8_t>(line.back()) <= ' ') line.remove_suffix(1);
    while (!line.empty() && static_cast<uint8_t>(line.front()) <= ' ') line.remove_prefix(1);
    visit(line);
  }
}

/// Takes a number and the blanks after it from the front of `line`.
std::optional<uint64_t> takeHexField(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number, 16);
  const size_t length = end - line.data(), next = line.find_first_not_of(" \t", length);
  if (error != std::errc() || next == length || next == line.npos) return std::nullopt;
  line.remove_prefix(next);
  return number;
}

}  // namespace

SymbolTable parseKallsyms(std::string text) {
  // The list has no sizes. This keeps the last symbol of a region from claiming all that follows it.
  constexpr uint64_t longestFunction = uint64_t{256} << 10;
  SymbolTable::Parts parts;
  forEachListLine(parts.texts.emplace_back(std::move(text)), [&](std::string_view line) {
    const auto address = takeHexField(line);
    if (address.value_or(0) == 0 || line.size() < 3 || std::string_view("tTwW").find(line[0]) == line.npos)
      return;
    std::string_view name = line.substr(line.find_first_not_of(" \t", 1));
    name = name.substr(0, std::min(name.find('\t'), name.find(' ')));
    if (name.starts_with("__pfx_") || name.starts_with('$'))
      return;  // padding before a function; ARM markers
    const bool marksAnEnd = name == "_etext" || name == "_einittext";
    const uint64_t end = marksAnEnd ? *address : *address + std::min(longestFunction, ~*address);
    parts.symbols.push_back({name, *address, end, false, line[0] == 'T'});
  });
  return SymbolTable(std::move(parts));
}

SymbolTable parseJitMap(std::string text) {
  SymbolTable::Parts parts;
  std::map<uint64_t, Symbol> byAddress;
  forEachListLine(parts.texts.emplace_back(std::move(text)), [&](std::string_view line) {
    const auto address = takeHexField(line);
    if (const auto size = address ? takeHexField(line) : std::nullopt)
      byAddress[*address] = {line, *address, *address + *size, true};
  });
  for (const auto& [address, symbol] : byAddress) parts.symbols.push_back(symbol);
  return SymbolTable(std::move(parts));
}

}  // namespace heatline
