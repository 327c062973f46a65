#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/core/assembly_syntax.h"
#include "resolver/heat/frames.h"

namespace heatline {

/// Some of a profile's locations, each with a weight. They stand for the routines that hold them.
using WeightedLocations = std::vector<std::pair<LocationId, int64_t>>;

struct AssemblyQuery {
  /// The routines with the largest sums come first.
  WeightedLocations locations;
  /// The most routines to disassemble; 0 means all. The others are only named.
  size_t limit = 0;
  AssemblySyntax syntax = AssemblySyntax::Att;
  /// If it is not empty, only the routine with this Assembly::id is wanted.
  std::string routine;
};

/// The source frames of some instructions.
struct InstructionSources {
  struct Frame {
    /// Indexes of `symbols` and `files`.
    uint32_t symbol = 0;
    std::optional<uint32_t> file;
    /// See Line for `placed`.
    uint32_t line = 0, column = 0, placed = 0;

    auto operator<=>(const Frame&) const = default;
  };
  /// Innermost first.
  using Chain = std::vector<Frame>;

  std::vector<std::string> symbols;
  std::vector<SourceFile> files;

  /// Returns the innermost frame in the workspace or, without one, the innermost with a line. It may be null.
  const Frame* shownFrameOf(const Chain& chain) const {
    const auto own =
        std::ranges::find_if(chain, [&](const Frame& frame) { return frame.file && files[*frame.file].own; });
    return own != chain.end() ? &*own : !chain.empty() && chain.front().file ? &chain.front() : nullptr;
  }
};

/// A natural loop of a routine.
struct CompiledLoop {
  /// The address of its header.
  uint64_t address = 0;
  /// The place of the loop's condition, and the calls that it was inlined through.
  InstructionSources::Chain head;
  /// The widest vectors that it computes with outside its inner loops, or 0. It is known on x86-64 only.
  std::optional<uint16_t> vectorBits;
  bool hasInnerLoops = false;
  /// The profile's locations in it and in its inner loops.
  std::vector<LocationId> locations;
};

/// The machine code of one function, or of a part that the compiler split off one.
struct Assembly {
  struct Instruction {
    uint64_t address = 0;
    std::string text;
    /// Where a jump within the routine goes.
    std::optional<uint64_t> jumpTarget;
    /// The symbol that a call, or a jump out of the routine, leads to. It is empty if unknown.
    std::string callee;
    /// Whether it can only run straight after the instruction before it, which is no call. An instruction
    /// with a `rep` prefix also follows itself.
    bool followsOnlyPrevious = false;
    InstructionSources::Chain frames;
    /// The profile's locations in this instruction.
    std::vector<LocationId> locations;
  };

  /// It names the routine in later queries, also after a rebuild if the routine has a symbol.
  std::string id;
  std::string object, symbol;
  uint64_t address = 0;
  /// The sum of the query's weights in it.
  int64_t weight = 0;
  InstructionSources sources;
  std::vector<Instruction> instructions;
  /// Outer loops come first.
  std::vector<CompiledLoop> loops;
};

/// The loops that hold some of a profile's locations.
struct SampledLoops {
  InstructionSources sources;
  std::vector<CompiledLoop> loops;
};

}  // namespace heatline
