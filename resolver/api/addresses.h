#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/heat/frames.h"

namespace heatline {

/// One meaning of an address that someone pasted.
struct ResolvedAddress {
  struct Frame {
    /// The function's name, mangled or not. It is empty if unknown.
    std::string symbol;
    std::optional<SourceFile> file;
    uint32_t line = 0;
    uint32_t column = 0;
    /// See Line::placed.
    uint32_t placed = 0;
  };

  std::string object;
  /// The ELF address if a binary was found, and otherwise the position in the object.
  uint64_t address = 0;
  /// Whether the code does not rule out that a call ends with this byte.
  bool mayEndCall = true;
  /// The processes in which the pasted address has this meaning.
  std::vector<int32_t> pids;
  /// Innermost first.
  std::vector<Frame> frames;
  /// Why the innermost frame has no line.
  std::optional<Problem> problem;
  /// The profile's locations at this instruction.
  std::vector<LocationId> locations;
  /// The address calculation, with one line of text for each step.
  std::vector<std::string> steps;
};

}  // namespace heatline
