#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/heat/frames.h"

namespace heatline {

/// One meaning of an address that someone pasted.
struct ResolvedAddress {
  struct Frame {
    /// Mangled, or readable already; empty if unknown.
    std::string symbol;
    std::optional<SourceFile> file;
    uint32_t line = 0;
    uint32_t column = 0;
    /// See Line::placed.
    uint32_t placed = 0;
  };

  std::string object;
  /// In the ELF image where there is one.
  uint64_t address = 0;
  /// The processes in which the pasted address means this.
  std::vector<int32_t> pids;
  /// Innermost first.
  std::vector<Frame> frames;
  /// Why the innermost frame has no line.
  std::optional<Problem> problem;
  /// The recording's locations at this instruction.
  std::vector<LocationId> locations;
  /// The arithmetic, a step to a line.
  std::vector<std::string> steps;
};

}  // namespace heatline
