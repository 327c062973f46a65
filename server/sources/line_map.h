#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/sources/source_text.h"

namespace heatline {

/// Which lines of one text are still there in another. Lines count from 1. A pair always has the same text,
/// blanks around it aside, and pairs keep their order.
class LineMap {
public:
  /// No line is paired.
  LineMap() = default;
  LineMap(const SourceText& before, const SourceText& after);

  std::optional<uint32_t> after(uint32_t line) const { return lookUp(forward_, line); }
  std::optional<uint32_t> before(uint32_t line) const { return lookUp(backward_, line); }

  /// Like after(), and also for a line that was edited in place: one of a changed run that kept its length.
  std::optional<uint32_t> successor(uint32_t line) const;

private:
  static std::optional<uint32_t> lookUp(const std::vector<uint32_t>& partners, uint32_t line) {
    return line >= 1 && line <= partners.size() && partners[line - 1] != 0 ? std::optional(partners[line - 1])
                                                                           : std::nullopt;
  }

  /// Each line's partner, or 0.
  std::vector<uint32_t> forward_, backward_;
};

}  // namespace heatline
