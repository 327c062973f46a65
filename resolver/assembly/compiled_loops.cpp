#include "resolver/assembly/compiled_loops.h"

#include <elf.h>

#include <algorithm>

#include "resolver/assembly/chain_resolver.h"
#include "resolver/code/loops.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Scalar code copies and fills structures with vector instructions too. So moves count only in a loop
/// without calls, inner loops or further branches, and other such instructions only if they are a fair part
/// of it. `innermost` has the header of each instruction's innermost loop.
uint16_t vectorBitsOf(const code::NaturalLoop& loop, std::span<const code::DisassembledInstruction> decoded,
                      const std::vector<size_t>& innermost) {
  using Flow = code::Instruction::Flow;
  uint16_t computed = 0, moved = 0;
  size_t own = 0, vectors = 0, branches = 0;
  for (const size_t index : loop.instructions) {
    if (innermost[index] != loop.header) continue;
    const code::DisassembledInstruction& instruction = decoded[index];
    ++own;
    vectors += instruction.vectorBits != 0 ? 1 : 0;
    branches += instruction.flow == Flow::Branch || instruction.flow == Flow::Call ? 1 : 0;
    uint16_t& widest = instruction.isMove ? moved : computed;
    widest = std::max(widest, instruction.vectorBits);
  }
  if (branches <= 1 && own == loop.instructions.size()) return computed != 0 ? computed : moved;
  return 5 * vectors >= own ? computed : 0;
}

/// The routines that are searched for loops have at most this many bytes together.
constexpr uint64_t searchedBytesLimit = 1 << 20;

}  // namespace

std::vector<FoundLoop> loopsOf(const SampledRoutine& routine,
                               std::span<const code::DisassembledInstruction> decoded) {
  const ElfImage& image = routine.binary().runtime();
  if (!code::canDecode(image)) return {};
  const std::vector<code::NaturalLoop> loops = code::naturalLoopsOf(code::ControlFlowGraph(decoded));
  std::vector<size_t> innermost(decoded.size());
  for (const code::NaturalLoop& loop : loops)
    for (const size_t index : loop.instructions) innermost[index] = loop.header;

  std::vector<FoundLoop> found;
  found.reserve(loops.size());
  for (const code::NaturalLoop& loop : loops) {
    CompiledLoop compiled{decoded[loop.header].address};
    if (image.machine() == EM_X86_64) compiled.vectorBits = vectorBitsOf(loop, decoded, innermost);
    for (const size_t index : loop.instructions) {
      compiled.hasInnerLoops |= innermost[index] != loop.header;
      routine.addLocationsIn(decoded[index], compiled.locations);
    }
    found.push_back({std::move(compiled), loop.exits.empty() ? std::vector{loop.header} : loop.exits});
  }
  return found;
}

InstructionSources::Chain headAmong(std::vector<std::span<const InstructionSources::Frame>> tests) {
  std::erase_if(tests, [](const auto& chain) { return chain.empty() || !chain.front().file; });
  if (tests.empty()) return {};
  // A frame's depth counts from the outermost.
  size_t depth = 0;
  const auto frameOf = [&](const auto& chain) { return chain.end() - 1 - static_cast<ptrdiff_t>(depth); };
  const auto isInSameCall = [&](const auto& chain) {
    return chain.size() > depth + 1 && frameOf(chain)->line == frameOf(tests.front())->line;
  };
  while (std::ranges::all_of(tests, isInSameCall)) ++depth;
  const auto first = std::ranges::min(tests, {}, [&](const auto& chain) { return frameOf(chain)->line - 1; });
  return {frameOf(first), first.end()};
}

SampledLoops sampledLoopsOf(const WeightedLocations& wanted, const SymbolizedProfile& symbolized,
                            const Environment& environment, BinaryCache& binaryCache) {
  ChainResolver resolver;
  std::vector<FoundLoop> loops;
  uint64_t bytesLeft = searchedBytesLimit;
  for (const SampledRoutine& routine : routinesHolding(wanted, symbolized)) {
    throwIfStopped(environment.job.stop);
    const AddressRange& range = routine.routine.range;
    if (range.high - range.low > bytesLeft || !code::canDecode(routine.binary().runtime())) continue;
    bytesLeft -= range.high - range.low;
    const auto decoded = code::disassemble(routine.binary().runtime(), range, std::nullopt);
    for (FoundLoop& found : loopsOf(routine, decoded)) {
      if (found.loop.locations.empty()) continue;
      for (const size_t test : found.tests) resolver.add(*routine.mapped, decoded[test].address);
      loops.push_back(std::move(found));
    }
  }

  Tasks tasks(binaryCache.threads(), environment.job.stop);
  SampledLoops result;
  const std::vector<InstructionSources::Chain> chains = resolver.finish(environment, tasks, result.sources);
  auto next = chains.begin();
  for (FoundLoop& found : loops) {
    found.loop.head = headAmong({next, next + std::ssize(found.tests)});
    next += std::ssize(found.tests);
    result.loops.push_back(std::move(found.loop));
  }
  return result;
}

}  // namespace heatline
