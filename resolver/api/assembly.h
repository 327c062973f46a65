#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/core/assembly_syntax.h"
#include "resolver/heat/frames.h"

namespace heatline {

/// Asks for the routines that hold some of a profile's locations.
struct AssemblyQuery {
  /// Each location has a weight. The routines with the largest sums come first.
  std::vector<std::pair<LocationId, int64_t>> locations;
  /// The most routines to disassemble; 0 means all.
  size_t limit = 0;
  AssemblySyntax syntax = AssemblySyntax::Att;
};

/// The machine code of one function, or of a part that the compiler split off one.
struct Assembly {
  struct Frame {
    /// Indexes of `symbols` and `files`.
    uint32_t symbol = 0;
    std::optional<uint32_t> file;
    /// See Line for `placed`.
    uint32_t line = 0, column = 0, placed = 0;
  };

  struct Instruction {
    uint64_t address = 0;
    std::string text;
    /// Where a jump within the routine goes.
    std::optional<uint64_t> jumpTarget;
    /// The symbol that a call, or a jump out of the routine, leads to. It is empty if unknown.
    std::string callee;
    /// Whether it can only run straight after the instruction before it, which is no call.
    bool followsOnlyPrevious = false;
    /// Innermost first.
    std::vector<Frame> frames;
    /// The profile's locations at this instruction.
    std::vector<LocationId> locations;
  };

  /// A natural loop. Instructions are given by their indexes.
  struct Loop {
    size_t header = 0;
    /// In order, with those of inner loops.
    std::vector<size_t> instructions;
    /// The place of the loop's condition.
    std::optional<Frame> head;
    /// The widest vectors that it computes with outside its inner loops, or 0. It is known on x86-64 only.
    std::optional<uint16_t> vectorBits;
  };

  std::string object, symbol;
  std::vector<std::string> symbols;
  std::vector<SourceFile> files;
  std::vector<Instruction> instructions;
  /// Outer loops come first.
  std::vector<Loop> loops;
};

}  // namespace heatline
