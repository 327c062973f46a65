#pragma once

#include "resolver/api/environment.h"
#include "resolver/assembly/sampled_routines.h"

namespace heatline {

/// A loop that has no head yet, and the indexes of the instructions that test for its end.
struct FoundLoop {
  CompiledLoop loop;
  std::vector<size_t> tests;
};

/// Outer loops come first. There are none where the flow of the instructions is not known.
std::vector<FoundLoop> loopsOf(const SampledRoutine& routine,
                               std::span<const code::DisassembledInstruction> decoded);

/// Returns the first line among a loop's tests, in the innermost function that has all of them.
InstructionSources::Chain headAmong(std::vector<std::span<const InstructionSources::Frame>> tests);

/// See Resolver::loops.
SampledLoops sampledLoopsOf(const WeightedLocations& wanted, const SymbolizedProfile& symbolized,
                            const Environment& environment, BinaryCache& binaryCache);

}  // namespace heatline
