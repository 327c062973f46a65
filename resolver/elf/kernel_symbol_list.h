#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/support/address_buckets.h"

namespace heatline {

/// The code symbols in the text of /proc/kallsyms or a System.map. It has none if the addresses are hidden. A
/// profile needs few of the names, so only the addresses are parsed ahead.
class KernelSymbolList {
public:
  explicit KernelSymbolList(std::string text);
  KernelSymbolList(const KernelSymbolList&) = delete;
  KernelSymbolList& operator=(const KernelSymbolList&) = delete;

  /// Returns an empty name if no symbol covers the address.
  std::string_view nameAt(uint64_t address) const;
  std::optional<uint64_t> addressOf(std::string_view name) const;
  /// Where the kernel's own code ends, or 0 if the list does not say.
  uint64_t end() const { return end_; }

private:
  struct Line {
    uint64_t address;
    /// Where the name starts in the text, and how much of the line is left there.
    uint32_t start;
    uint16_t length;
    bool isGlobal;
  };
  std::string_view nameOn(const Line& line) const;

  std::string text_;
  /// By address.
  std::vector<Line> lines_;
  AddressBuckets<Line, &Line::address> buckets_;
  uint64_t end_ = 0;
};

}  // namespace heatline
