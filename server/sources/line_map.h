#pragma once

#include <map>
#include <optional>
#include <vector>

#include "server/sources/source_text.h"

namespace heatline {

/// Which lines of one text are still there in another. Functions are paired first, and then the lines within
/// each. Lines count from 1. A pair always has the same text, blanks around it aside.
class LineMap {
public:
  /// Creates a map in which no line is paired.
  LineMap() = default;
  LineMap(const SourceText& before, const SourceText& after);

  std::optional<uint32_t> after(uint32_t line) const { return lookUp(forward_, line); }
  std::optional<uint32_t> before(uint32_t line) const { return lookUp(backward_, line); }

  /// Like after(), and also for the head of a function that was renamed or got other parameters.
  std::optional<uint32_t> headAfter(uint32_t line) const;

private:
  static std::optional<uint32_t> lookUp(const std::vector<uint32_t>& partners, uint32_t line) {
    return line >= 1 && line <= partners.size() && partners[line - 1] != 0 ? std::optional(partners[line - 1])
                                                                           : std::nullopt;
  }

  /// Each line's partner, or 0.
  std::vector<uint32_t> forward_, backward_;
  /// The heads of the paired functions that are not paired as lines.
  std::map<uint32_t, uint32_t> changedHeads_;
};

/// Like LineMap::after(), and also for a statement that was edited in place. Such a line lies between the
/// same two unchanged lines, and still has most of its words.
std::optional<uint32_t> successorOf(uint32_t line, const LineMap& map, const SourceText& before,
                                    const SourceText& after);

}  // namespace heatline
