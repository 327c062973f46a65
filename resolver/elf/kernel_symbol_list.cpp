#include "resolver/elf/kernel_symbol_list.h"

#include <algorithm>
#include <ranges>

#include "resolver/elf/symbols.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

bool endsCode(std::string_view name) { return name == "_etext" || name == "_einittext"; }

}  // namespace

KernelSymbolList::KernelSymbolList(std::string text) : text_(std::move(text)) {
  constexpr size_t shortLine = 32;
  lines_.reserve(text_.size() / shortLine);
  std::string_view rest = std::string_view(text_).substr(0, UINT32_MAX);
  text::dropPrefix(rest, text::byteOrderMark);
  while (!rest.empty()) {
    std::string_view line = text::takeLine(rest);
    const uint64_t address = text::takeHexWord(line).value_or(0);
    if (address == 0 || line.size() < 3 || !text::isBlank(line[1])) continue;
    const char type = line[0];
    line = text::trim(line.substr(2));
    const bool isCode = type == 't' || type == 'T' || type == 'w' || type == 'W';
    // Skip data, the symbols for padding before a function, and ARM's mapping symbols.
    if (!isCode || line.starts_with("__pfx_") || line.starts_with('$')) continue;
    lines_.push_back({address, static_cast<uint32_t>(line.data() - text_.data()),
                      static_cast<uint16_t>(std::min<size_t>(line.size(), UINT16_MAX)), type == 'T'});
    if (endsCode(line)) end_ = std::max(end_, address);
  }
  // Only modules and BPF programs are out of order, at the end.
  const auto unsorted = std::ranges::is_sorted_until(lines_, {}, &Line::address);
  std::ranges::sort(unsorted, lines_.end(), {}, &Line::address);
  std::ranges::inplace_merge(lines_, unsorted, {}, &Line::address);
  buckets_ = decltype(buckets_)(lines_);
}

std::string_view KernelSymbolList::nameOn(const Line& line) const {
  std::string_view rest = std::string_view(text_).substr(line.start, line.length);
  return text::takeWord(rest);
}

std::string_view KernelSymbolList::nameAt(uint64_t address) const {
  // The list has no sizes. This limit keeps the last symbol of a region from covering all that follows it.
  constexpr uint64_t longestFunction = uint64_t{256} << 10;
  const std::span<const Line> before = buckets_.upTo(address);
  std::optional<Symbol> best;
  for (const Line& line : before | std::views::reverse) {
    if (line.address != before.back().address || address - line.address >= longestFunction) break;
    const Symbol symbol{.name = nameOn(line), .isGlobal = line.isGlobal};
    if (!endsCode(symbol.name) && (!best || isPreferred(symbol, *best))) best = symbol;
  }
  return best ? best->name : std::string_view();
}

std::optional<uint64_t> KernelSymbolList::addressOf(std::string_view name) const {
  const auto found = std::ranges::find_if(lines_, [&](const Line& line) {
    return name.starts_with(text_[line.start]) && text_.compare(line.start, name.size(), name) == 0 &&
           nameOn(line) == name;
  });
  return found != lines_.end() ? std::optional(found->address) : std::nullopt;
}

}  // namespace heatline
